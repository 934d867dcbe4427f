"""`chunks` in other libraries. Each module needs its library, so none is imported here."""

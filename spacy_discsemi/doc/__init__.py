"""What a Doc holds: units, pairs and relations, and what follows from them."""

"""What is made from an annotated Doc: chunks, a summary and records."""

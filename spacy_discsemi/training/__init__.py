"""A pipeline for a user's own labels, from examples and raw text."""

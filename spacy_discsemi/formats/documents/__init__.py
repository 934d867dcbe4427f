"""Formats that hold whole texts."""

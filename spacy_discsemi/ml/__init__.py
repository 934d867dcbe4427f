"""Thinc layers and decoding: arrays in, arrays out."""

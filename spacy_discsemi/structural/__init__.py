"""Auxiliary problems and θ: matrices in, matrices out."""

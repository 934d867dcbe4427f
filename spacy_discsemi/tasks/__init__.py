"""Annotating, predicting and evaluating, as functions."""

"""Measures speed and accuracy. Not part of the package."""

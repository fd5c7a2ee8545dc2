"""Fits the judge's weights to the games of the simulated family."""

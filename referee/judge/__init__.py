"""Observations over time in; game events out."""

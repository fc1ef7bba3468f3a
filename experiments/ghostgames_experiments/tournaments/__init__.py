"""Tournaments and the standard benchmark: many matches, saved as they come."""

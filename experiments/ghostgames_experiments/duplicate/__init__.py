"""Duplicate play: every seating of the agents meets the same dice."""

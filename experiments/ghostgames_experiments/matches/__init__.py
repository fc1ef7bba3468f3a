"""Matches in duplicate: every seating of the agents meets the same dice."""

"""Checks, errors and files. Nothing here knows what a game is."""

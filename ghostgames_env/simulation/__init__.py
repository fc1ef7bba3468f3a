"""Runs any game's compiled rules, with their dice. It knows no particular game."""

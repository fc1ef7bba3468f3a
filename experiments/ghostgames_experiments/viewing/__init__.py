"""Replays of games, and play against agents."""

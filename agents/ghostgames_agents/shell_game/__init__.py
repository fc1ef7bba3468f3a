"""Agents for the shell game."""

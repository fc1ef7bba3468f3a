"""Spooky Stairs in pictures."""

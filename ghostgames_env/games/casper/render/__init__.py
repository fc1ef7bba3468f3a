"""Casper in pictures."""

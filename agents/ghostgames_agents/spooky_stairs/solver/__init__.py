"""Exact values and best responses."""

"""Exact best responses and equilibria for small two-player games with `secret_swaps`."""

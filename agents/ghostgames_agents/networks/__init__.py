"""Trained networks: running them with NumPy, their checkpoints, and the shipped weights."""

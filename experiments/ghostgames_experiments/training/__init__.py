"""Training runs: their settings, their folder, their logs and their loop."""

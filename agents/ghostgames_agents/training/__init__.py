"""Trainers. All but `settings` need the [train] extra."""

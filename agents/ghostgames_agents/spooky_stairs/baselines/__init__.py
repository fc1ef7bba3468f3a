"""The ready-made agents of Spooky Stairs."""

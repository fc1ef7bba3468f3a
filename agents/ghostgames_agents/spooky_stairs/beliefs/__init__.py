"""Following the ghosts from a seat's own observations."""

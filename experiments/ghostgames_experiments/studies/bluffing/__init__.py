"""The bluffing study."""

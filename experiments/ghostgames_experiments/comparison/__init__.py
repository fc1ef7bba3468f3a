"""Methods compared over their seeds."""

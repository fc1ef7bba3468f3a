"""What all results share on their way to a terminal, a plot or a page."""

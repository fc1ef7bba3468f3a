"""What every game's pictures and text share."""

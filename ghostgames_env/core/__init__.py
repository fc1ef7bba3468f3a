"""What all games share. Internal: the public names are those of `ghostgames_env`."""

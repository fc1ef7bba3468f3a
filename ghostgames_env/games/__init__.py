"""A folder for each game. Each builds on `ghostgames_env.engine` alone."""

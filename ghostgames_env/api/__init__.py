"""The classes that `ghostgames_env` exports: a game, one state, a batch and a record."""

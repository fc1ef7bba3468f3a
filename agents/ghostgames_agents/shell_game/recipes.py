from ghostgames_agents.recipes import register_recipes

register_recipes("shell_game", lambda game: ())

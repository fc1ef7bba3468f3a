"""The shell game: follow figures through swaps. The rules are in docs/shell_game.md."""

from ghostgames_env.engine import Picture, Positions, Ruleset, register_game
from ghostgames_env.games.shell_game import observation, options, picture, position, rules, text

RULESET = Ruleset(
    name="shell_game",
    version=0,
    summary="for one player: follow the figures while their ghosts change places",
    is_solo=True,
    options=options.OPTIONS,
    state=rules.ShellState,
    actions=rules.ACTIONS,
    observation_layout=observation.LAYOUT,
    truth_layout=observation.TRUTH_LAYOUT,
    chance_faces=options.chance_faces,
    set_up=options.set_up,
    facts=options.facts,
    apply_chance=rules.apply_chance,
    apply_action=rules.apply_action,
    observe=observation.observe,
    truth=observation.truth,
    positions=Positions(*position.KEYS, position.to_position, position.from_position),
    picture=Picture(picture.scene, picture.choices, picture.LEGEND),
    text=text.ShellText(),
    labels=observation.lanes_by_figure,
    label_shape=(rules.LANES, rules.LANES),
)
register_game(RULESET)

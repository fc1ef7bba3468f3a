"""Casper the Friendly Ghost (1959). The rules and our rulings are in docs/casper.md."""

from ghostgames_env.engine import Picture, Positions, Ruleset, register_game
from ghostgames_env.games.casper import board, observation, options, position, rules, text
from ghostgames_env.games.casper.render import picture

RULESET = Ruleset(
    name="casper",
    version=0,
    summary="race four discs Home, with captures, blockades and all-or-nothing spins",
    options=options.OPTIONS,
    state=board.CasperState,
    actions=board.ACTIONS,
    observation_layout=observation.LAYOUT,
    truth_layout=observation.LAYOUT,
    chance_faces=options.chance_faces,
    set_up=options.set_up,
    facts=options.facts,
    apply_chance=rules.apply_chance,
    apply_action=rules.apply_action,
    observe=observation.observe,
    truth=observation.truth,
    labels=observation.labels,
    label_shape=observation.LABEL_SHAPE,
    positions=Positions(*position.KEYS, position.to_position, position.from_position),
    text=text.CasperText(),
    picture=Picture(picture.scene, picture.choices, picture.LEGEND),
    default_rival="heuristic",
)
register_game(RULESET)

"""Spooky Stairs. The rules and our rulings are in docs/spooky_stairs.md."""

from ghostgames_env.engine import Picture, Positions, Ruleset, register_game
from ghostgames_env.games.spooky_stairs import board, observation, options, position, rules, text
from ghostgames_env.games.spooky_stairs.information_sets import StairsInformationSets
from ghostgames_env.games.spooky_stairs.render import picture

RULESET = Ruleset(
    name="spooky_stairs",
    version=0,
    summary="climb the stairs while ghosts cover the figures and change places",
    options=options.OPTIONS,
    presets=options.PRESETS,
    state=board.StairsState,
    actions=board.ACTIONS,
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
    text=text.StairsText(),
    picture=Picture(picture.scene, picture.choices, picture.LEGEND),
    information_sets=StairsInformationSets,
    default_rival="greedy",
    labels=observation.owners_by_lane,
    label_shape=(board.LANES, observation.CODES),
)
register_game(RULESET)

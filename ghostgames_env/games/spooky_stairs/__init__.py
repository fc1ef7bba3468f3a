"""Spooky Stairs. The rules and our rulings are in docs/spooky_stairs.md."""

from ghostgames_env.games.spooky_stairs import board, observation, options, position, rules, text
from ghostgames_env.games.spooky_stairs.render import picture
from ghostgames_env.simulation.ruleset import Ruleset

RULESET = Ruleset(
    name="spooky_stairs",
    version=0,
    summary="climb the stairs while ghosts cover the figures and change places",
    options=options.OPTIONS,
    record=board.STATE,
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
    position_keys=position.KEYS,
    to_position=position.to_position,
    from_position=position.from_position,
    describe=text.describe,
    to_text=text.to_text,
    perceive=text.perceive,
    narrate=text.narrate,
    scene=picture.scene,
    choices=picture.choices,
    labels=observation.owners_by_lane,
)

"""Casper the Friendly Ghost (1959). The rules and our rulings are in docs/casper.md."""

from ghostgames_env.games.casper import board, observation, options, position, rules, text
from ghostgames_env.games.casper.render import picture
from ghostgames_env.simulation.ruleset import Ruleset

RULESET = Ruleset(
    name="casper",
    version=0,
    summary="race four discs Home, with captures, blockades and all-or-nothing spins",
    options=options.OPTIONS,
    record=board.STATE,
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
    position_keys=position.KEYS,
    to_position=position.to_position,
    from_position=position.from_position,
    describe=text.describe,
    to_text=text.to_text,
    perceive=text.perceive,
    narrate=text.narrate,
    scene=picture.scene,
    choices=picture.choices,
    is_looking=text.is_looking,
)

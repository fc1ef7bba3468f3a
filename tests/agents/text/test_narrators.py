"""A prompt tells all that a seat has seen, and nothing else."""

import random
import re

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import TextAgent
from ghostgames_agents.text.narrator import Turn, narrator_for
from ghostgames_experiments import study_memory
from helpers import every_option_set, plain_match, played, walk
from scripted_models import Listener, follower, legal_moves
from spooky_helpers import FEINT, GHOST, SWAP, at, stairs


def mask_of(state):
    return np.isin(range(state.game.num_actions), state.legal_actions())


def prompt_at(state):
    model, seat = Listener(), state.current_player
    TextAgent(state.game, model).act(
        state.observation(seat)[None], mask_of(state)[None], [0], [True]
    )
    (prompt,) = model.prompts
    return prompt


def section(prompt, title):
    return prompt.split(f"# {title}\n")[1].split("\n\n")[0].splitlines()


@every_option_set
def test_every_decision_has_words_for_just_its_legal_moves(name, options):
    game = gg.load(name, **options)
    words = narrator_for(game)
    for _, state in zip(range(150), walk(game, random.Random(0)), strict=False):
        if state.current_player >= 0:
            moves = words.moves(state.observation(state.current_player), mask_of(state))
            assert list(moves) == state.legal_actions()
            assert len(set(moves.values())) == len(moves)
            assert words.board(state.observation(state.current_player))


def test_a_stairs_prompt():
    game = stairs(3, steps=9, secret_swaps=True, disk_swap=True)
    prompt = prompt_at(at(game, (2, 0, 8, 5), (1, 0, 1, 1), (0, 1, 3, 2), mover=0, roll=4))
    assert section(prompt, "Now") == [
        "Lane 0: a ghost on step 2.",
        "Lane 1: figure B, bare, on step 0.",
        "Lane 2: a neutral at the top.",
        "Lane 3: a ghost on step 5.",
        "Disks: A for you, B for rival 1, C for rival 2.",
        "You rolled 4.",
    ]
    assert legal_moves(prompt) == {0: "move lane 0 up by 4", 3: "move lane 3 up by 4"}
    assert "the top is step 8" in prompt


def test_stairs_events_are_told_from_the_seats_own_side():
    game = stairs(3, steps=9, secret_swaps=True, disk_swap=True)
    state = at(game, covered=(1, 0, 1, 1), mover=1)
    prompt = prompt_at(played(state, GHOST, 5, GHOST, FEINT + 1, 2, 3, GHOST))
    assert section(prompt, "What has happened so far") == [
        "You covered figure A in lane 1.",
        "Rival 1 swapped or feinted with the ghosts in lanes 0 and 2.",
        "Rival 2 moved lane 3 up by 3.",
    ]
    assert [legal_moves(prompt)[action] for action in (8, 15, 25)] == [
        "swap the ghosts in lanes 0 and 1",
        "swap the disks of you and rival 2",
        "feint with the ghosts in lanes 2 and 3",
    ]


@pytest.mark.parametrize("memory", ["history", "notes"])
@pytest.mark.parametrize("options", [{"players": 2}, {"players": 4, "disk_swap": True}])
def test_the_prompts_are_enough_to_follow_ones_own_ghost(memory, options):
    game = stairs(steps=16, **options)
    result = study_memory(game, TextAgent(game, follower, memory=memory, concurrency=1), games=12)
    assert result["own_ghost"]["all"]["agent"]["value"] == 1
    assert result["own_ghost"]["by_swaps"][1]["agent"]["value"] == 1


@pytest.mark.parametrize("memory", ["history", "notes"])
def test_a_rivals_swaps_and_feints_give_the_same_prompts(memory):
    def prompts_against(handling, **options):
        def rival(observation, mask):
            return np.where(mask[:, handling], handling, mask.argmax(axis=1))

        # Too high for any figure to be shown at the top.
        game, model = stairs(2, steps=100, max_turns=30, secret_swaps=True, **options), Listener()
        plain_match(game, [TextAgent(game, model, memory=memory, concurrency=1), rival], games=10)
        return model.prompts

    prompts = prompts_against(SWAP)
    assert any("Rival 1 swapped or feinted" in prompt for prompt in prompts)
    assert prompts == prompts_against(FEINT) == prompts_against(FEINT, recall="perfect")


def test_what_is_under_the_ghosts_never_shows_even_with_perfect_recall():
    game = stairs(3, recall="perfect")
    line_ups = [(0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 3, 2)]
    states = [at(game, (1, 2, 3, 4), (1, 1, 1, 1), figures, roll=2) for figures in line_ups]
    assert len({state.observation(0).tobytes() for state in states}) == 3
    assert len(set(map(prompt_at, states))) == 1


def casper_at(rivals, **options):
    position = {"discs": [[3, 66, -1, 71], rivals], "mover": 0, "spin": [2, 3]}
    return gg.load("casper", players=2, **options).state_from(position)


def test_a_casper_prompt():
    prompt = prompt_at(casper_at([39, 7, 10, -1], sight=4))
    assert section(prompt, "Now") == [
        "You: disc 0 on square 3; disc 1 on the home path, 5 from Home; disc 2 in start; "
        "disc 3 Home.",
        "Rival 1 (enters on square 34): disc 0 on square 5; disc 1 on star 41; disc 2 unseen; "
        "disc 3 in start.",
        "You spun 2 and 3.",
        "Moves that the spin still offers: 1 x 2, 1 x 3, 1 x 5.",
    ]
    assert legal_moves(prompt)[9] == "move disc 1 by 5, so that it is Home"
    assert legal_moves(prompt)[10] == "move disc 2 by 5, so that it is on star 0"


@pytest.mark.parametrize(("sight", "different_prompts"), [(4, 1), (None, 3)])
def test_an_unseen_disc_could_be_anywhere(sight, different_prompts):
    states = (casper_at([39, 7, progress, -1], sight=sight) for progress in (10, 20, 55))
    assert len(set(map(prompt_at, states))) == different_prompts


def test_casper_events_add_up_to_the_board():
    game = gg.load("casper", players=3, sight=5)
    words, last, told = narrator_for(game), None, {}
    for _, state in zip(range(500), walk(game, random.Random(1)), strict=False):
        if last and last.action is None:
            last = last._replace(action=state.history[-1])
        if state.current_player == 1:
            observation = state.observation(1)
            for line in words.events(last, observation):
                who = re.match(r"You|Rival \d", line)[0]
                for disc, place in re.findall(r"disc (\d) (?:is now|by .* it is) ([^;.]+)", line):
                    told[who, disc] = place
            for line in words.board(observation)[:3]:
                who = re.match(r"You|Rival \d", line)[0]
                for disc, place in re.findall(r"disc (\d) ([^;.]+)", line):
                    assert told.get((who, disc), "in start") == place
            last = Turn(observation, None)
    assert len(told) > 8

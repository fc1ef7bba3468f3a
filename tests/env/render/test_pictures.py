"""Pictures of states and environments: what they show, and what they hide."""

import copy
import random
import re
from itertools import combinations
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test

import ghostgames_env as gg
from ghostgames_env.engine import Move, structs_of
from ghostgames_env.render.art import COLOURS
from ghostgames_env.render.scene import document, pieces_at
from ghostgames_env.simulation.ruleset import find_ruleset
from helpers import GYM_IDS, every_game, every_option_set, pettingzoo_module, played, walk
from spooky_helpers import ALL, FEINT, GHOST, SWAP, at, stairs

SHAPE = 608, 832, 3


def words_in(svg):
    return [text.strip() for text in ElementTree.fromstring(svg).itertext()]


def board(state, view=None):
    return state.to_image(view)[:, :608]


def pixels_of(picture, colour):
    return int((picture == list(bytes.fromhex(colour[1:]))).all(axis=2).sum())


def casper(discs, **options):
    return gg.load("casper", players=len(discs), **options).state_from({"discs": discs, "mover": 0})


@every_option_set
def test_every_view_is_well_formed_all_through_a_game(name, options):
    game = gg.load(name, **options)
    views = [None, "x-ray", *range(game.players)]
    for number, state in enumerate(walk(game, random.Random(0))):
        if number < 4 or number % 37 == 0 or state.current_player == gg.TERMINAL:
            svg = state.to_svg(views[number % len(views)])
            assert f"seat {game.players - 1}" in words_in(svg)
            assert not re.search(r"\b(nan|inf|None|np\.)", svg.replace('"none"', ""))
    assert state._repr_svg_() == state.to_svg("spectators")


def test_a_move_is_shown_as_its_movers_turn():
    state = played(at(stairs(3)), 0)
    before = structs_of(state).copy()[0]
    state.apply(0)
    scene = find_ruleset("spooky_stairs").picture.scene(structs_of(state)[0], 0, Move(before, 0))
    assert "Blue's turn" in words_in(document(pieces_at(scene)))
    assert "Yellow's turn" in words_in(state.to_svg())


def test_only_the_x_ray_shows_who_is_under_the_ghosts():
    one, other = (at(stairs(3), [2, 5, 9, 9], ALL, line) for line in [(0, 1, 2, 3), (3, 2, 0, 1)])
    for view in (None, 0, 1, 2):
        assert one.to_svg(view) == other.to_svg(view)
    assert not any(pixels_of(board(one), colour) for colour in COLOURS)
    assert all(pixels_of(board(one, "x-ray"), colour) > 50 for colour in COLOURS[:3])
    assert one.to_svg("x-ray") != other.to_svg("x-ray")


def test_only_its_player_and_the_x_ray_tell_a_feint_from_a_swap():
    start = played(at(stairs(3, secret_swaps=True), [2, 5, 9, 9], ALL), GHOST)
    swapped, feinted = (played(start.clone(), action) for action in (SWAP, FEINT))
    for view, can_tell in {None: False, 1: False, 2: False, 0: True, "x-ray": True}.items():
        assert (swapped.to_svg(view) != feinted.to_svg(view)) == can_tell


def test_with_limited_sight_far_discs_and_rivals_spins_are_hidden():
    one, other = (casper([[3, -1, -1, -1], [far, 40, -1, -1]], sight=4) for far in (9, 10))
    for view, can_tell in {None: False, 0: False, 1: True, "x-ray": True}.items():
        assert (one.to_svg(view) != other.to_svg(view)) == can_tell
    assert {"B1", "1 unseen"} < set(words_in(one.to_svg(0)))
    low, high = (played(one.clone(), spin) for spin in (1, 8))
    for view, can_tell in {None: False, 1: False, 0: True, "x-ray": True}.items():
        assert (low.to_svg(view) != high.to_svg(view)) == can_tell


@pytest.mark.parametrize("step", [0, 6, 13, 19])
def test_all_four_children_on_one_step_show(step):
    crowded = board(at(stairs(), [step] * 4))
    alone = board(at(stairs(), [2, 8, 12, 16]))
    assert all(pixels_of(crowded, c) > 0.6 * pixels_of(alone, c) > 60 for c in COLOURS)


def test_discs_that_share_a_square_all_show():
    # A blockade, one on a home path, two colours on a star, and full starts and Homes.
    crowded = casper([[10, 10, 24, 71], [7, 66, 66, 71], [-1] * 4, [71, 71, 71, 63]])
    apart = casper([[9, 10, 25, 71], [6, 65, 66, 71], [-1] * 4, [71, 71, 71, 63]])
    for colour in COLOURS:
        assert pixels_of(board(crowded), colour) > 0.97 * pixels_of(board(apart), colour) > 600
    assert pixels_of(board(crowded), "#23213A") > pixels_of(board(apart), "#23213A") + 800


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
@pytest.mark.parametrize(
    "eye",
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
    ids=["usual", "protan", "deutan", "tritan"],
)
def test_colour_blind_eyes_tell_the_colours_apart(eye):
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS]) / 255) ** 2.2
    seen = 255 * (linear @ np.transpose(eye)).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 100


@every_game
def test_pettingzoos_render_test_passes_without_a_display(name, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    render_test(lambda **mode: pettingzoo_module(name).env(players=2, **mode))


def test_the_window_shows_each_step_by_itself_and_survives_a_copy(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    import pygame

    env = gg.spooky_stairs_v0.parallel_env(players=2, render_mode="human", render_view=1)
    observations, _ = env.reset(seed=0)
    env.step({agent: seen["action_mask"].argmax() for agent, seen in observations.items()})
    surface = env._turns._renderer._window._window.get_surface()
    shown = pygame.surfarray.array3d(surface).swapaxes(0, 1)
    assert np.array_equal(shown, env.record().state().to_image(1))
    assert copy.deepcopy(env).render() is None
    env.close()


@pytest.mark.parametrize("view", [None, "spectators", "x-ray"])
def test_a_learners_picture_is_its_own_view_unless_another_is_asked_for(view):
    env = gymnasium.make(
        GYM_IDS["casper"], seat=1, sight=2, render_mode="rgb_array", render_view=view
    )
    _, info = env.reset(seed=0)
    for _ in range(12):
        *_, info = env.step(info["action_mask"].argmax())
    assert np.array_equal(env.render(), env.record().state().to_image(view or 1))


def test_vector_environments_draw_every_table():
    envs = gymnasium.make_vec(GYM_IDS["spooky_stairs"], 2, render_mode="rgb_array")
    envs.reset(seed=0)
    frames = envs.render()
    assert [(frame.shape, frame.dtype) for frame in frames] == [(SHAPE, np.uint8)] * 2
    sb3 = gg.sb3.make_vec_env("spooky_stairs", 2, seed=0, render_mode="rgb_array")
    sb3.reset()
    assert np.array_equal(sb3.get_images(), frames)
    assert np.array_equal(sb3.render(), np.vstack(frames))


def test_record_video_writes_the_game(tmp_path):
    from moviepy import VideoFileClip

    env = gymnasium.make(GYM_IDS["spooky_stairs"], players=2, steps=8, render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    (_, info), is_over, steps = env.reset(seed=0), False, 0
    while not is_over:
        *_, is_over, _, info = env.step(info["action_mask"].argmax())
        steps += 1
    last = env.render()
    env.close()
    with VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) > steps > 1
    assert np.abs(frames[-1].astype(int) - last).mean() < 4


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: stairs(2).new_state().to_svg(2), "a seat from 0 to 1, 'spectators' or 'x-ray'"),
        (lambda: stairs(2).new_state().to_image("xray"), "not 'xray'"),
        (lambda: stairs(2).new_state().to_svg(-2), "not -2"),
        (lambda: gg.casper_v0.env(render_view=True), "render_view must be a seat"),
        (lambda: gg.casper_v0.env(render_mode="ansi", render_view="x-ray"), "is a picture"),
    ],
)
def test_a_bad_view_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()

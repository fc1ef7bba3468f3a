"""Recurrent PPO with an agent to imitate."""

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.training.teacher import Teacher
from ghostgames_env.engine import LearnerBatch
from ghostgames_experiments import train
from helpers import sample

SMALL = {"tables": 32, "n_steps": 8, "batch_size": 64, "hidden": [32], "trunk": []}
STAIRS = gg.load("spooky_stairs", players=2, steps=9)


def highest(observation, mask):
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)


def illegal(observation, mask):
    return mask.argmin(axis=1)


@pytest.fixture
def taught(tmp_path, monkeypatch):
    monkeypatch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)

    def taught(steps=1, options=None, **settings):
        keys = {"algorithm": "recurrent", "steps": steps, "options": options or {}}
        train(STAIRS, tmp_path / "run", evaluations=0, settings=SMALL | settings, **keys)
        return tmp_path / "run"

    return taught


def test_it_learns_its_teachers_choices_though_they_lose(taught):
    run = taught(6000, teacher=f"{__name__}:highest", teacher_coef=5, deterministic=True)
    agent, batch, agrees = load(run, STAIRS), STAIRS.batch(200, seed=0), []
    agent.start(400, 0)
    step = batch.reset()
    for _ in range(10):
        view = step.observation, step.action_mask
        actions = agent.act(*view, 2 * np.arange(200) + step.seat, step.first)
        agrees.append(actions == highest(*view))
        step = batch.step(actions)
    assert np.mean(agrees) > 0.95


@pytest.mark.parametrize("teacher", ["greedy", "optimal"])
def test_a_teacher_gives_the_same_advice_whatever_its_learner_sees(teacher):
    def advice(recall):
        game = gg.load("spooky_stairs", players=2, recall=recall)
        learner, rng, advised = (
            LearnerBatch(game, 50, None, None, "raise"),
            np.random.default_rng(0),
            [],
        )
        watcher = Teacher(teacher, learner, 0)
        learner.reset(0)
        for _ in range(40):
            seen = learner.view_under(recall)
            assert seen.observation[:, game.observation_layout["belief"]].any() == (
                recall == "perfect"
            )
            played = sample(seen.mask, rng)
            advised.append(watcher.advise(played))
            learner.deal(learner.step(played).finished)
        return advised

    assert np.array_equal(advice("rivals_only"), advice("none"))
    assert np.array_equal(advice("perfect"), advice("none"))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"teacher": "gredy"}, "greedy"),
        ({"teacher": "heuristic"}, "casper"),
        ({"teacher": f"{__name__}:illegal"}, "teacher .* must be legal"),
        ({"teacher_coef": 1}, "teacher_coef needs a teacher"),
    ],
)
def test_a_teacher_that_cannot_teach_is_refused_and_leaves_no_run(given, message, taught, tmp_path):
    with pytest.raises(ValueError, match=message):
        taught(**given)
    assert not (tmp_path / "run/run.json").exists()

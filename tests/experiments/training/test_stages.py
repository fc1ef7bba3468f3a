"""A run in stages, and what a run takes from its surroundings and leaves in them."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from ghostgames_agents.networks.checkpoint import opening
from ghostgames_agents.training.loop import Trainer
from ghostgames_experiments import train
from ghostgames_experiments.training.folder import RunFolder
from helpers import ROOT, command
from training_helpers import SMALL

pytestmark = pytest.mark.usefixtures("runs_here")
TINY = SMALL | {"hidden": [4], "memory_size": 4, "trunk": []}
RUN = {"algorithm": "recurrent", "options": {"players": 2}, "settings": TINY}
RUN |= {"evaluations": 1, "evaluation_games": 10}
STAGES = [
    {"options": {"steps": 5}, "against": ["greedy"], "settings": {"teacher": "greedy"}},
    {"share": 3, "settings": {"aux_coef": 1}},
]


def watched(monkeypatch, stop_at=None):
    """The game, opponents, teacher and first weights of every rollout from now on."""

    def iterate(trainer, total):
        if trainer.steps == stop_at and seen:
            raise KeyboardInterrupt
        task, weights = trainer.task, trainer.network.action_net.weight
        played = task.game.options["steps"], [*task.against], task.teacher
        seen.append([played, weights.detach().clone()])
        metrics = original(trainer, total)
        seen[-1].append(weights.detach().clone())
        return metrics

    seen, original = [], Trainer.iterate
    monkeypatch.setattr(Trainer, "iterate", iterate)
    return seen


@pytest.mark.parametrize("stop_at", [128, 256, 640])
def test_each_stage_has_its_share_and_goes_on_from_the_last_across_a_stop(stop_at, monkeypatch):
    with monkeypatch.context() as patch:
        before = watched(patch, stop_at)
        with pytest.raises(KeyboardInterrupt):
            train("spooky_stairs", "run", steps=1024, stages=STAGES, **RUN)
    after = watched(monkeypatch)
    run = train("spooky_stairs", "run", resume=True)
    played, first_weights, last_weights = zip(*before, *after, strict=True)
    assert played == ((5, ["greedy"], "greedy"),) * 2 + ((22, ["random"], None),) * 6
    assert all(map(torch.equal, last_weights, first_weights[1:]))
    assert [row["stage"] for row in run["history"]] == [1] * 2 + [2] * 6
    with opening("run") as saved:
        assert (saved.game.options["steps"], saved.help) == (22, ("labels", "teacher", "stages"))


def test_an_unfinished_run_of_format_2_goes_on_in_its_stage():
    shutil.copytree(ROOT / "tests/samples/run-format-2", "run")
    history = train("spooky_stairs", "run", resume=True)["history"]
    assert [row["stage"] for row in history] == [1] * 2 + [2] * 6


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ({"shares": 2}, "shares"),
        ({"share": 0}, r"stages\[1\].share must be"),
        ({"options": {"stepz": 3}}, "stage 2: .*Did you mean 'steps'"),
        ({"against": ["gredy"]}, "unknown agent 'gredy'"),
        ({"settings": {"memory_size": 8}}, "stages 1 and 2 have different networks"),
        ({"settings": {"optimizer": "adam"}}, "cannot change the optimizer"),
    ],
)
def test_a_later_stage_that_would_fail_is_refused_at_the_start(stage, message):
    with pytest.raises(ValueError, match=message):
        train("spooky_stairs", "run", stages=[{}, stage], **RUN)
    assert not Path("run/run.json").exists()


def test_a_teacher_and_a_rival_stay_as_they_were_though_their_own_run_trains_on():
    def steps_of_the_copies():
        folder = RunFolder(Path("run"))
        for copy in folder.frozen(folder.read_config()).values():
            if copy != "random":
                with opening(copy) as saved:
                    yield saved.training["steps"]

    train("spooky_stairs", "other", steps=128, **RUN)
    keys = {"settings": TINY | {"teacher": "other"}, "evaluate_against": "./other"}
    train("spooky_stairs", "run", steps=128, **RUN | keys)
    train("spooky_stairs", "other", resume=True, steps=256)
    train("spooky_stairs", "run", resume=True, steps=256)
    assert list(steps_of_the_copies()) == [128, 128]
    shutil.rmtree("other")
    command("train --out run --resume --steps 384")
    assert len(json.loads(Path("run/run.json").read_text())["starts"]) == 3


@pytest.mark.parametrize("algorithm", ["recurrent", "ppo"])
def test_the_caller_keeps_its_generators_threads_and_torch_settings(algorithm):
    def draws(meanwhile):
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(7)
        torch.set_num_threads(3)
        meanwhile()
        settings = torch.get_num_threads(), torch.distributions.Distribution._validate_args
        return random.random(), np.random.random(), torch.rand(1).item(), settings  # noqa: NPY002

    threads, keys = torch.get_num_threads(), RUN | {"algorithm": algorithm, "settings": SMALL}
    try:
        assert draws(lambda: None) == draws(lambda: train("spooky_stairs", "run", steps=1, **keys))
    finally:
        torch.set_num_threads(threads)

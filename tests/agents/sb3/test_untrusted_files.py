"""Opening a .zip, or resuming a run, runs no code that the user has not named."""

import base64
import json
import pickle
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks import cell_names
from ghostgames_agents.sb3 import MaskableRecurrentPPO
from helpers import command, plain_match

GAME = gg.load("spooky_stairs", players=2, steps=7)
TINY = "-o players=2 -s tables=4 -s n_steps=4 --evaluations 0 --algorithm recurrent"
OWN = """
from pathlib import Path
import torch

Path("imported").touch()

class Soft(torch.nn.Softsign): ...
class Cell(torch.nn.GRUCell): ...
def lowest(observation, mask): return mask.argmax(axis=1)
"""


@pytest.fixture(autouse=True)
def own_module(runs_here, monkeypatch):
    Path("my_own.py").write_text(OWN)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(cell_names, "_trusted", {})
    yield
    sys.modules.pop("my_own", None)


def forget_it():
    del sys.modules["my_own"]
    cell_names._trusted.clear()
    Path("imported").unlink()


def save(algorithm=MaskablePPO, **arguments):
    algorithm("MlpPolicy", gg.sb3.make_vec_env(GAME), policy_kwargs=arguments).save("model.zip")


class Touching:
    def __reduce__(self):
        return open, ("touched", "w")


@pytest.mark.parametrize("key", ["policy_kwargs", "policy_class", "action_space", "_last_obs"])
def test_a_call_in_a_pickle_is_not_made(key):
    save()
    with zipfile.ZipFile("model.zip") as old, zipfile.ZipFile("bad.zip", "w") as new:
        call = {":serialized:": base64.b64encode(pickle.dumps(Touching())).decode()}
        new.writestr("data", json.dumps(json.loads(old.read("data")) | {key: call}))
        new.writestr("policy.pth", old.read("policy.pth"))
    with pytest.raises(ValueError, match="cannot load the SB3 model"):
        load("bad.zip", GAME)
    assert not Path("touched").exists()


@pytest.mark.parametrize("name", ["Soft", "Cell"])
def test_a_class_is_imported_only_on_the_users_word(name):
    if name == "Soft":
        save(activation_fn=__import__("my_own").Soft)
    else:
        save(MaskableRecurrentPPO, cell="my_own:Cell")
    forget_it()
    with pytest.raises(ValueError, match=f":trust=my_own:{name}"):
        load("model.zip", GAME)
    assert not Path("imported").exists()
    assert plain_match(GAME, [f"model.zip:trust=my_own:{name}", "random"], 4)["games"] == 4


def test_a_class_from_a_script_is_replaced_by_the_one_that_is_named():
    class Soft(torch.nn.Softsign):
        def forward(self, values):
            return super().forward(values)

    save(activation_fn=Soft)
    with pytest.raises(ValueError, match=r":trust=\S+:Soft"):
        load("model.zip", GAME)
    agent = load("model.zip:trust=my_own:Soft", GAME)
    assert type(agent._policy._policy.mlp_extractor.policy_net[1]).__module__ == "my_own"


def test_torchs_own_layers_and_any_optimiser_need_no_word_and_a_lambda_is_refused():
    save(activation_fn=partial(torch.nn.LeakyReLU, 0.3), optimizer_class=torch.optim.RMSprop)
    assert load("model.zip", GAME)._policy._policy.activation_fn().negative_slope == 0.3
    save(activation_fn=lambda: torch.nn.ReLU())
    with pytest.raises(ValueError, match="holds a function's own code"):
        load("model.zip", GAME)


@pytest.mark.parametrize(
    "flags",
    ["--against my_own:lowest", "--evaluate-against my_own:lowest", "-s teacher=my_own:lowest"],
)
def test_resuming_imports_an_agent_only_if_it_is_named_again(flags):
    command(f"train spooky_stairs --out run --steps 1 {TINY} {flags}")
    forget_it()
    error = command("train --out run --resume --steps 32", code=1).stderr
    assert error.strip().endswith(flags)
    assert not Path("imported").exists()
    command(f"train --out run --resume --steps 32 {flags}")

"""The contract of a cell: the shipped ones, and a user's."""

import itertools

import pytest
import torch

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks.cell_check import new_cell
from ghostgames_agents.networks.cell_names import SHIPPED, cell_class
from ghostgames_agents.networks.cells import DeltaRule, WindowedTransformer
from ghostgames_agents.networks.recurrence import run_by_steps, run_cell, state_size
from ghostgames_agents.sb3 import MaskableRecurrentPPO
from ghostgames_env.sb3 import make_vec_env
from user_cells import Halved

GAME = gg.load("spooky_stairs", players=2, steps=5)
SIZE = 7


def example(kind, steps=50):
    torch.manual_seed(0)
    cell = new_cell(kind, 3, SIZE)
    for weights in cell.parameters():  # some start at 0, where a wrong index would not show
        weights.data += 0.1 * torch.randn_like(weights)
    keeps = (torch.rand(steps, 4, 1) > torch.tensor([0, 0.02, 0.3, 1])[:, None]).float()
    return cell, torch.randn(steps, 4, 3), torch.zeros(4, state_size(cell, SIZE)), keeps


@pytest.mark.parametrize("name", SHIPPED)
def test_a_run_in_parts_equals_one_step_at_a_time(name):
    cell, features, state, keeps = example(cell_class(name))
    expected, last = run_by_steps(cell, features, state, keeps, SIZE)
    for part in (slice(3), slice(3, 43), slice(43, 50)):
        outputs, state = run_cell(cell, features[part], state, keeps[part], SIZE)
        torch.testing.assert_close(outputs, expected[part], atol=1e-4, rtol=0)
    torch.testing.assert_close(state, last, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "memoryless"])
def test_each_remembers_within_a_game_and_nothing_of_the_last(name):
    cell, features, state, keeps = example(cell_class(name), steps=6)
    keeps[:], keeps[2] = 1, 0
    outputs, _ = run_cell(cell, features.requires_grad_(), state, keeps, SIZE)
    (pull,) = torch.autograd.grad(outputs[4, :, 0].sum(), features)
    assert pull.flatten(1).any(dim=1).tolist() == [False, False, True, True, True, False]


def test_the_transformer_sees_as_far_as_its_layers_and_window_reach():
    class Short(WindowedTransformer):
        window = 3

    cell, features, state, keeps = example(Short, steps=7)
    outputs, _ = run_cell(cell, features.requires_grad_(), state, torch.ones_like(keeps), SIZE)
    (pull,) = torch.autograd.grad(outputs[-1, :, 0].sum(), features)
    assert pull.flatten(1).any(dim=1).tolist() == [False] * 2 + [True] * 5


def test_the_delta_rule_can_swap_two_keys():
    cell = DeltaRule(1, DeltaRule.heads)
    cell.project.weight.data[:] = cell.project.bias.data[:] = 0
    _, key, _, rate = cell.project.bias.data.view(-1, cell.heads).split([8, 8, 1, 1])
    key[0], key[1], rate[:] = 1, -1, 100
    state = torch.randn(1, cell.state_size)
    before, after = (each[0, 8:].view(8, 8) for each in (state, cell(torch.zeros(1, 1), state)))
    torch.testing.assert_close(after, before[[1, 0, *range(2, 8)]])


def test_a_subclass_is_not_run_by_the_unroll_of_its_parent():
    class Deaf(WindowedTransformer):
        def forward(self, features, state):
            return super().forward(0 * features, state)

    cell, features, state, keeps = example(Deaf, steps=3)
    first, second = (run_cell(cell, each, state, keeps, SIZE)[0] for each in (features, -features))
    assert torch.equal(first, second)


def model_with(cell, game=GAME):
    shape = {"cell": cell, "memory_size": SIZE, "encoder": [8], "trunk": []}
    env = make_vec_env(game, 4)
    return MaskableRecurrentPPO("MlpPolicy", env, n_steps=8, policy_kwargs=shape, seed=0)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("rnn", "cell must be 'gru', .* or a class, not 'rnn'"),
        (Halved(2, 2), "cell must be"),
        ("no_such_module:Cell", "cannot import the cell 'no_such_module:Cell'"),
        ("user_cells:Missing", "has no attribute 'Missing'"),
        ("user_cells:torch", "must be a class"),
        ("user_cells:Plain", "subclass of torch.nn.Module"),
        ("user_cells:Paired", r"one tensor of shape \(rows, 7\), not <class 'tuple'>"),
        ("user_cells:Narrow", r"shape \(rows, 7\), not .*\[3, 6\]"),
        ("user_cells:NeverForgets", "unroll must agree with its forward"),
        ("user_cells:Undefined", "must be finite"),
        ("user_cells:Precise", "must be float32, not torch.float64"),
        ("user_cells:Unsaved", "another function once it is saved and loaded"),
        ("user_cells:Gossiping", "that row's features and state alone"),
        ("user_cells:Noisy", "earlier calls or chance"),
        (torch.nn.Linear, r"called with \(features, state\)"),
    ],
)
def test_a_cell_that_breaks_the_contract_is_refused_with_the_cause(cell, message):
    with pytest.raises(ValueError, match=message):
        model_with(cell)


def test_a_model_trains_saves_and_plays_with_a_users_class(tmp_path):
    models = [model_with(cell).learn(64) for cell in (Halved, "user_cells:Halved", "gru")]
    by_class, by_name, plain = (model.policy.cell.weight_hh for model in models)
    assert torch.equal(by_class, by_name)
    assert not torch.allclose(by_class, plain)

    models[0].save(tmp_path / "model.zip")
    assert type(MaskableRecurrentPPO.load(tmp_path / "model.zip").policy.cell) is Halved
    step, states = GAME.batch(2).reset(), []
    for source in (models[0], tmp_path / "model.zip"):
        agent = load(source, GAME)
        agent.start(2, 0)
        agent.act(step.observation, step.action_mask, [0, 1], step.first)
        states.append(agent.hidden_state([0, 1]))
    for state, expected in itertools.product(states, models[0].predict(step.observation)[1]):
        assert state == pytest.approx(expected)


def test_the_last_action_is_carried_where_the_game_hides_it_and_survives_saving(tmp_path):
    assert not model_with("gru").policy.last_action
    model_with("gru", gg.load("spooky_stairs", players=2, recall="rivals_only")).save(
        tmp_path / "m"
    )
    policy = MaskableRecurrentPPO.load(tmp_path / "m").policy
    assert policy.blank_memory(1).shape == (1, SIZE + GAME.num_actions)
    with pytest.raises(ValueError, match="needs its actions"):
        policy.unroll(torch.zeros(2, 157), policy.blank_memory(1), torch.zeros(2, 1))
    assert load(tmp_path / "m.zip", GAME).hidden_state([0]).shape == (1, SIZE + GAME.num_actions)

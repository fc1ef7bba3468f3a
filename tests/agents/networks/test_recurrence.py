"""The compiled cells and the quick distribution, against torch's and sb3-contrib's own."""

import pytest
import torch
from sb3_contrib.common.maskable.distributions import MaskableCategorical

from ghostgames_agents.networks import recurrence
from ghostgames_agents.sb3.categorical import QuickCategorical

every_cell = pytest.mark.parametrize("kind", [torch.nn.GRUCell, torch.nn.LSTMCell])


def flat(run):
    """Its outputs and its last state, side by side for each sequence."""

    def flattened(cell, *tensors):
        outputs, state = run(cell, *tensors, cell.hidden_size)
        return torch.cat([*outputs, state], dim=1)

    return flattened


run_cell, run_in_torch = flat(recurrence.run_cell), flat(recurrence.run_by_steps)


def example(kind, size=19, steps=7, scale=1.0):
    torch.manual_seed(0)
    width = size * (2 if kind is torch.nn.LSTMCell else 1)
    inputs, memory = scale * torch.randn(steps, 5, 3), torch.randn(5, width)
    keeps = (torch.rand(steps, 5, 1) > 0.3).float()
    return kind(3, size), inputs.requires_grad_(), memory.requires_grad_(), keeps


@pytest.mark.boundscheck
@every_cell
@pytest.mark.parametrize(
    "shape", [{}, {"size": 1}, {"size": 96, "steps": 32}, {"steps": 1}, {"scale": 30}]
)
def test_memories_and_gradients_are_those_of_torch(kind, shape):
    cell, inputs, memory, keeps = arguments = example(kind, **shape)
    compiled, plain = run_cell(*arguments), run_in_torch(*arguments)
    assert "Compiled" in compiled.grad_fn.next_functions[-1][0].name()
    assert 0 < keeps.mean() < 1
    torch.testing.assert_close(compiled, plain, atol=1e-5, rtol=0)
    sources, pull = [inputs, memory, *cell.parameters()], torch.randn_like(plain)
    found, expected = (torch.autograd.grad(each, sources, pull) for each in (compiled, plain))
    for ours, theirs in zip(found, expected, strict=True):
        torch.testing.assert_close(ours, theirs, atol=1e-5 * theirs.abs().max().item(), rtol=0)


@every_cell
def test_huge_inputs_saturate_and_a_nan_stays_one(kind):
    arguments = example(kind, scale=1e30)
    torch.testing.assert_close(run_cell(*arguments), run_in_torch(*arguments))
    arguments[1].data[0, 2] = torch.nan
    first_outputs = run_cell(*arguments)[:, :19]
    assert first_outputs.isnan().all(dim=1).tolist() == [False, False, True, False, False]


@every_cell
def test_a_memory_of_the_wrong_shape_is_refused(kind):
    cell, inputs, memory, keeps = example(kind)
    with pytest.raises(ValueError, match=r"memory must have shape \(5, \d+\), not \(5, 4\)"):
        run_cell(cell, inputs, memory[:, :4], keeps)


@every_cell
@pytest.mark.parametrize("change", ["subclass", "forward", "hook", "no bias"])
def test_a_cell_of_the_users_own_is_called(kind, change):
    class Deaf(kind):
        def forward(self, features, memory):
            return super().forward(0 * features, memory)

    cell, *tensors = example(kind)
    usual = run_cell(cell, *tensors)
    if change == "subclass":
        cell.__class__ = Deaf
    elif change == "forward":
        cell.forward = lambda features, memory: kind.forward(cell, 0 * features, memory)
    elif change == "hook":
        cell.register_forward_pre_hook(lambda _, given: (0 * given[0], given[1]))
    else:
        cell = kind(3, 19, bias=False)
    assert torch.equal(run_cell(cell, *tensors), run_in_torch(cell, *tensors))
    assert not torch.allclose(run_cell(cell, *tensors), usual, atol=1e-3)


class Recurrence(torch.nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cell = cell

    def forward(self, inputs, memory, keeps):
        return run_cell(self.cell, inputs, memory, keeps)


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:.*torch.jit.trace")
@every_cell
@pytest.mark.slow
def test_doubles_traces_and_exports_give_the_same(kind):
    cell, *tensors = example(kind, steps=2)
    module, expected = Recurrence(cell), run_cell(cell, *tensors)
    blanks = tuple(map(torch.zeros_like, tensors))
    torch.testing.assert_close(torch.jit.trace(module, blanks)(*tensors), expected)
    torch.testing.assert_close(torch.export.export(module, blanks).module()(*tensors), expected)
    doubled = module.double()(*(tensor.double() for tensor in tensors))
    torch.testing.assert_close(doubled.float(), expected)


def test_the_quick_distribution_is_that_of_sb3_contrib():
    torch.manual_seed(0)
    logits, masks = 5 * torch.randn(50, 6), torch.rand(50, 6) > 0.5
    masks[:, 0] = True
    pair = QuickCategorical(logits, masks.numpy()), MaskableCategorical(logits=logits, masks=masks)
    for next_masks in (None, masks.flip(0), None):
        found, expected = (
            (torch.manual_seed(1), each.sample(), each.probs, each.entropy(), each.logits)[1:]
            for each in pair
        )
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(*(each.log_prob(found[0]) for each in pair))
        for each in pair:
            each.apply_masking(next_masks)

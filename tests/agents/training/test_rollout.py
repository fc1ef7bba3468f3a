"""The rollout beside a plain account of the same games, and the loop on several threads."""

import numpy as np
import pytest
import torch

import ghostgames_env as gg
from training_helpers import trained, trainer_for

STAIRS = gg.load("spooky_stairs", players=3, steps=4)
TINY = gg.load("spooky_stairs", preset="tiny")
SMALL = {"hidden": [16], "memory_size": 8, "trunk": []}


def spy_on(learner, monkeypatch):
    """For each step: who moved, what it saw, and the returns of the games that then ended."""
    steps, step, out = [], learner.step_and_deal, learner.runner.out

    def watched(actions):
        seats, seen = learner.tables.states["player"].copy(), learner.view().observation
        game_ids = out.game_id.copy()
        step(actions)
        ended = np.flatnonzero(out.game_id != game_ids)
        steps.append((seats, seen, {n: out.finals["returns"][n].copy() for n in ended}))

    monkeypatch.setattr(learner, "step_and_deal", watched)
    return steps


@pytest.mark.parametrize("game", [STAIRS, TINY, gg.load("casper", max_turns=8)], ids=repr)
@pytest.mark.parametrize(
    ("algorithm", "against"), [("mmd", ()), ("mmd", ("random",)), ("recurrent", ("random",))]
)
@pytest.mark.parametrize(("tables", "threads"), [(6, 1), (128, 2)])
def test_each_decision_is_credited_with_its_own_seats_return(
    game, algorithm, against, tables, threads, monkeypatch
):
    """So a game that `max_turns` ends pays 0, and not the critic's guess."""
    sizes = {"tables": tables, "n_steps": 12, "gae_lambda": 1, **SMALL}
    trainer = trainer_for(game, algorithm, against, threads=threads, **sizes)
    rollout = trainer.rollout
    assert len(rollout.shards) == threads
    shard, made = rollout.shards[-1], rollout.decisions
    steps = spy_on(shard.learner, monkeypatch)
    trainer.collect()
    seen = made.observations.flatten(0, 1)[rollout.rows].numpy()
    targets = (made.values.flatten()[rollout.rows] + rollout.advantages).numpy()

    checked = 0
    for table, own in np.ndindex(6, rollout.seats):
        sequence, turn, waiting = (shard.tables.start + table) * rollout.seats + own, 0, []
        for seats, observations, ended in steps:
            seat = own if rollout.seats > 1 else seats[table]
            if seats[table] == seat:
                assert turn == len(seen) or (seen[turn, sequence] == observations[table]).all()
                waiting, turn = [*waiting, turn], turn + 1
            if table in ended:
                expected = [ended[table][seat]] * len(waiting)
                assert targets[waiting, sequence].tolist() == pytest.approx(expected, abs=1e-5)
                checked, waiting = checked + len(waiting), []
        moves_next = rollout.seats == 1 or shard.learner.seats[table] == own
        assert rollout.is_example[:, sequence].sum() == turn - (bool(waiting) and not moves_next)
    assert checked > 50


def test_maskable_ppo_pays_a_draw_0_too():
    trainer = trainer_for(gg.load("casper", players=2, max_turns=8), "ppo", learning_rate=0)
    trainer.network.value_net.bias.data.fill_(0.87)
    buffer = trained(trainer, 1).model.rollout_buffer
    assert buffer.episode_starts[1:].sum() > 10
    assert not buffer.rewards.any()


def test_sb3_is_told_that_a_presets_last_turn_ends_the_game():
    def cut_short(game):
        env, told = gg.sb3.make_vec_env(game, 64, seed=0), set()
        env.reset()
        for _ in range(8):
            _, rewards, dones, infos = env.step(env.action_masks().argmax(axis=1))
            drawn = np.flatnonzero(dones & (rewards == 0))
            told |= {infos[table]["TimeLimit.truncated"] for table in drawn}
        return told

    assert cut_short(TINY) == {False}
    assert cut_short(gg.load("spooky_stairs", players=2, max_turns=6)) == {True}


@pytest.mark.parametrize("algorithm", ["recurrent", "mmd"])
@pytest.mark.parametrize("settings", [{}, {"frames": 2, "cell": "lstm"}, {"cell": "mingru"}])
def test_the_loss_replays_what_was_played(algorithm, settings):
    game = gg.load("spooky_stairs", players=3, steps=6, recall="rivals_only")
    trainer = trainer_for(
        game, algorithm, threads=2, tables=128, learning_rate=0, batch_size=512, **settings
    )
    trainer.network.action_net.weight.data *= 300  # so that the choice depends on what it reads
    assert trained(trainer, 1).iterate(10**6)["train/approx_kl"] < 1e-7


def test_stacked_frames_are_those_that_the_saved_agent_makes():
    trainer = trainer_for(STAIRS, "recurrent", frames=3, n_steps=20, **SMALL)
    trainer.network.action_net.weight.data *= 300
    trainer.collect()
    agent, made = trainer.checkpoint().agent(STAIRS), trainer.rollout.decisions
    agent.start(16, 0)
    for seen, mask, first, _, log_probs, *_ in zip(
        *(each[:-1].numpy() for each in made), strict=True
    ):
        turn = seen[:, -STAIRS.observation_size :], mask, np.arange(16), first
        np.testing.assert_allclose(agent.probabilities(*turn), np.exp(log_probs), atol=1e-4)
        agent.act(*turn)


def test_actions_are_drawn_by_their_chances():
    trainer = trainer_for(STAIRS, "recurrent", tables=2000, **SMALL)
    trainer.network.action_net.weight.data *= 100
    trainer.collect()
    made = trainer.rollout.decisions
    actions, chances = made.actions[:-1].flatten(), made.log_probs[:-1].flatten(0, 1).exp()
    shares = torch.bincount(actions, minlength=chances.shape[1]) / len(actions)
    torch.testing.assert_close(shares, chances.mean(dim=0), atol=0.012, rtol=0)


def test_threads_find_the_gradient_of_the_whole_batch(monkeypatch):
    monkeypatch.setattr("ghostgames_agents.training.ppo.normalised", lambda advantages: advantages)
    sizes = {"tables": 192, "optimizer": "adam", "aux_coef": 1, **SMALL}
    trainer = trainer_for(STAIRS, "recurrent", threads=3, **sizes)
    trainer.collect()
    trainer.max_gradient_norm, examples = None, np.arange(50)
    weights = list(trainer.network.parameters())
    expected = torch.autograd.grad(trainer.loss(examples)["loss"], weights)
    assert len(trainer._descend(examples)) == 3
    torch.testing.assert_close([each.grad for each in weights], list(expected))


def test_the_same_seed_and_threads_give_the_same_weights():
    def weights():
        sizes = {"tables": 192, "pool_every": 1, "batch_size": 512, "teacher": "forgetful"}
        trainer = trainer_for(STAIRS, "recurrent", ["forgetful"], True, 3, **sizes, **SMALL)
        return trained(trainer, 5000).network.state_dict()

    torch.testing.assert_close(weights(), weights(), atol=0, rtol=0)


@pytest.mark.parametrize("algorithm", ["recurrent", "mmd"])
def test_dropout_is_off_while_it_plays_and_on_while_it_learns(algorithm):
    def note(cell, *_):
        modes.add((torch.is_grad_enabled(), cell.training))

    trainer, modes = trainer_for(STAIRS, algorithm, cell="user_cells:Dropping", **SMALL), set()
    trainer.network.cell.register_forward_hook(note)
    trained(trainer, 1000)
    assert modes == {(False, False), (True, True)}

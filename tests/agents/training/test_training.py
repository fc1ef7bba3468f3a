"""The trainers, and what they leave as agents."""

import numpy as np
import pytest
import pytorch_optimizer
import torch
from stable_baselines3.common.vec_env import VecFrameStack

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.sb3 import MaskableRecurrentPPO
from ghostgames_agents.training.muon import Muon
from ghostgames_agents.training.opponent_pool import OpponentPool
from ghostgames_agents.training.settings import PoolSettings
from helpers import every_option_set, plain_match, sample
from training_helpers import trained, trainer_for

STAIRS = gg.load("spooky_stairs", players=2, steps=9)
TORCH_CELLS = ["mingru", "complex", "delta", "transformer", "user_cells:Halved"]


@pytest.mark.parametrize(
    ("game", "algorithm", "settings"),
    [
        (STAIRS, "ppo", {}),
        (STAIRS, "ppo", {"frames": 3, "hidden": []}),
        (STAIRS, "recurrent", {"aux_coef": 1}),
        (STAIRS, "recurrent", {"cell": "lstm", "frames": 2, "hidden": [20, 10], "trunk": []}),
        *((STAIRS, "recurrent", {"cell": cell, "memory_size": 9}) for cell in TORCH_CELLS),
        (STAIRS, "recurrent", {"cell": "user_cells:Turning", "optimizer": "adam"}),
        (gg.load("casper", players=3, max_turns=40), "recurrent", {"hidden": []}),
    ],
)
def test_a_checkpoint_plays_whole_games_as_its_torch_policy_does(
    game, algorithm, settings, tmp_path
):
    trainer = trained(trainer_for(game, algorithm, **settings), 500)
    trainer.checkpoint().save(tmp_path / "agent")
    agent, policy = load(tmp_path / "agent.json", game), trainer.network
    plain = gg.sb3.make_vec_env(game, 20, seed=0)
    env, rng = VecFrameStack(plain, settings.get("frames", 1)), np.random.default_rng(0)
    slots, first, games = rng.permutation(80)[:20], np.ones(20, bool), 0
    agent.start(80, 0)
    memory = policy.blank_memory(20) if algorithm == "recurrent" else None
    stacked = env.reset()
    for _ in range(30):
        inputs, mask = torch.tensor(stacked), plain.action_masks()
        with torch.no_grad():
            if memory is None:
                log_probs = policy.get_distribution(inputs, mask).distribution.logits
            else:
                log_probs, _, _, memory = policy(
                    inputs, torch.tensor(mask), memory, torch.tensor(first[None])
                )
        turn = stacked[:, -game.observation_size :], mask, slots, first
        agent.probabilities(*turn)  # which must leave the memory alone
        logits = np.log(agent.probabilities(*turn)[mask])
        np.testing.assert_allclose(logits, log_probs[mask], atol=1e-4)
        agent.act(*turn)
        stacked, _, first, _ = env.step(sample(mask, rng))
        games += first.sum()
    assert games > 10


def test_an_agent_samples_by_its_probabilities_unless_it_is_deterministic():
    step = STAIRS.batch(4000).reset()
    turn = step.observation, step.action_mask, np.arange(4000), step.first
    for deterministic in (False, True):
        agent = trainer_for(STAIRS, "ppo", deterministic=deterministic).checkpoint().agent(STAIRS)
        agent.start(4000, 0)
        chances, actions = agent.probabilities(*turn), agent.act(*turn)
        shares = np.bincount(actions, minlength=26) / 4000
        assert shares == pytest.approx(chances.mean(axis=0), abs=0.025)
        assert (chances[np.arange(4000), actions] == 1).all() == deterministic


@pytest.mark.parametrize("settings", [{"cell": "gru"}, {"cell": "lstm"}, {"frames": 3}])
def test_each_seat_at_each_table_has_a_memory_of_its_own(settings):
    """Among many tables and both seats, a seat plays as it would alone in a fresh agent."""
    checkpoint = trained(trainer_for(STAIRS, "recurrent", **settings), 500).checkpoint()
    shared, batch, alone = checkpoint.agent(STAIRS), STAIRS.batch(3), {}
    shared.start(6, 0)
    step = batch.reset()
    for _ in range(60):
        turn = step.observation, step.action_mask, np.arange(3) * 2 + step.seat, step.first
        together = shared.probabilities(*turn)
        shared.act(*turn)
        for row, key in enumerate(zip(step.game_id, step.seat, strict=True)):
            agent = alone.setdefault(key, checkpoint.agent(STAIRS))
            own = step.observation[[row]], step.action_mask[[row]], [0], [False]
            np.testing.assert_allclose(agent.probabilities(*own)[0], together[row], atol=1e-5)
            agent.act(*own)
        step = batch.step(batch.random_actions())
    assert len(alone) > 12


@every_option_set
def test_every_option_trains_by_self_play(name, options):
    game = gg.load(name, **options)
    settings = {
        "aux_coef": float(name == "spooky_stairs"),
        "hidden": [8],
        "trunk": [],
        "memory_size": 8,
    }
    trainer = trained(trainer_for(game, "recurrent", (), True, pool_every=1, **settings), 256)
    assert len(trainer.pool.members) == 2
    assert not trainer.has_diverged()


@pytest.mark.slow
def test_a_memory_learns_spooky_stairs_where_no_memory_cannot():
    def win_rate(algorithm, **settings):
        trainer = trainer_for(STAIRS, algorithm, tables=128, batch_size=512, **settings)
        agent = trained(trainer, 150_000).checkpoint().agent(STAIRS)
        return plain_match(STAIRS, [agent, "random"], games=4000)["agents"][0]["win_rate"]

    remembering = win_rate("recurrent", aux_coef=2, hidden=[64], memory_size=32, trunk=[64])
    assert remembering > win_rate("ppo", hidden=[64]) + 0.04


def test_self_play_meets_frozen_copies_of_the_learner():
    trainer = trained(trainer_for(STAIRS, "ppo", (), True, pool_every=256, pool_size=3), 128)
    (first,) = (checkpoint for checkpoint, _ in trainer.pool.members)
    before = first.weights["actions.weight"].copy()
    trained(trainer, 128 * 20)
    assert (trainer.pool.added, len(trainer.pool.members)) == (10, 3)
    assert np.array_equal(first.weights["actions.weight"], before)
    runner = trainer.model.env._learner.runner
    playing = {runner._handles[number].agent for number in set(runner.occupants.flat) - {-1}}
    assert playing & {agent for _, agent in trainer.pool.members}
    assert all(type(agent).__name__ == "PolicyAgent" for agent in playing)


class Numbered(int):
    def agent(self, game):
        return int(self)


def test_the_pool_keeps_the_newest_and_an_even_sample_of_the_rest():
    kept = np.zeros(20)
    for seed in range(2000):
        pool = OpponentPool(STAIRS, PoolSettings(pool_size=4), seed)
        for number in range(20):
            pool.add(Numbered(number))
        kept[[agent for _, agent in pool.members]] += 1 / 2000
    assert kept == pytest.approx([3 / 19] * 19 + [1], abs=0.03)
    opponents = pool.opponents(["a", "b"])
    assert [opponents.count(one) / len(opponents) for one in ("a", "b", 19)] == [0.25] * 3


@pytest.mark.parametrize("cell", ["gru", "mingru"])
def test_under_rivals_only_the_last_action_is_in_the_memory_of_every_form(cell):
    """The rollout, its replay for the loss, SB3's `predict` and the checkpoint all agree."""
    game = gg.load("spooky_stairs", players=2, steps=9, recall="rivals_only")
    trainer = trained(trainer_for(game, "recurrent", cell=cell, learning_rate=0), 256)
    trainer.network.action_net.weight.data *= 300  # so that the choice depends on what it reads
    assert trainer.iterate(1000)["train/approx_kl"] < 1e-8
    rollout = trainer.rollout
    assert torch.equal(rollout._memory[:, -26:].argmax(dim=1), rollout.decisions.actions[-2])

    env = gg.sb3.make_vec_env(game, 6, seed=0)
    shape = {"cell": cell, "memory_size": 64, "trunk": [128, 64]}
    model = MaskableRecurrentPPO("MlpPolicy", env, policy_kwargs=shape)
    policy = model.policy
    policy.load_state_dict(trainer.network.state_dict())
    agents = [trainer.checkpoint().agent(game, deterministic=True), load(model, game)]
    assert agents[0].recall == "rivals_only"
    for agent in agents:
        agent.start(6, 0)
    observation, first, state, slots = env.reset(), np.ones(6, bool), None, np.arange(6)
    for _ in range(12):
        mask = env.action_masks()
        actions, state = policy.predict(observation, state, first, True, mask)
        assert np.array_equal(state[0][:, -26:], np.eye(26)[actions])
        for agent in agents:
            agent.act(observation, np.eye(26, dtype=bool)[actions], slots, first)
            np.testing.assert_allclose(agent.hidden_state(slots), state[0], atol=1e-4)
        observation, _, first, _ = env.step(actions)


def test_muon_takes_the_steps_of_the_published_algorithm():
    def trained_by(optimizer_for):
        torch.manual_seed(0)
        layers = torch.nn.Sequential(torch.nn.Linear(6, 20), torch.nn.Linear(20, 8))
        first = [weights.detach().clone() for weights in layers.parameters()]
        optimizer = optimizer_for([each.weight for each in layers], [each.bias for each in layers])
        for group in optimizer.param_groups:
            group["lr"] = 0.01
        for _ in range(5):
            for weights in layers.parameters():
                weights.grad = torch.randn_like(weights)
            optimizer.step()
        return [now - then for now, then in zip(layers.parameters(), first, strict=True)]

    def in_bfloat16(matrices, others):
        groups = [{"params": matrices, "use_muon": True}, {"params": others, "use_muon": False}]
        return pytorch_optimizer.Muon(groups, use_adjusted_lr=True)

    for ours, theirs in zip(trained_by(Muon), trained_by(in_bfloat16), strict=True):
        assert (ours - theirs).norm() < 0.05 * theirs.norm()

"""The belief about unseen discs, the labels, and the agents that play in the fog."""

import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.analysis import labels_of
from ghostgames_agents.casper.belief_td import seat_targets
from ghostgames_env.engine import AgentRunner, StateBatch
from ghostgames_env.games.casper.board import spin_outcome
from ghostgames_env.games.casper.observation import LAYOUT, UNSEEN
from ghostgames_experiments import exploit, match, study_probe, train

pytestmark = pytest.mark.boundscheck


def fog(sight=0, players=2):
    return gg.load("casper", players=players, sight=sight)


def beliefs_and_truths(game, rival, games, **settings):
    """For each unseen disc of the next seat at each decision: chances by place, and its place."""
    found, tracker = [], type(load("tracker", game))(game, **settings)

    class Watched(AgentRunner):
        def move(self, rows, seats, actions):
            if len(own := rows[seats == 0]):
                states = self.tables.states[own]
                side = int(states["sides"][0, 1] - states["sides"][0, 0])
                zones = self.tables.view(own, 0 * own).observation[:, LAYOUT.slices["zone"]]
                unseen = zones.reshape(-1, 4, 4, 6)[:, side, :, UNSEEN] == 1
                belief = tracker.belief(own * game.players)[:, side - 1]
                found.append((belief[unseen], states["discs"][:, 1][unseen] + 1))
            super().move(rows, seats, actions)

    tables = StateBatch(game, games)
    tables.restart(5)
    runner = Watched(tables)
    occupants = runner.admit([tracker, *[rival] * (game.players - 1)])
    runner.start(5)
    runner.deal(tables.rows, tables.rows, np.tile(occupants, (games, 1)))
    return map(np.concatenate, zip(*found, strict=True))


@pytest.mark.parametrize(
    ("sight", "players", "rival"), [(0, 2, "random"), (2, 2, "heuristic"), (4, 3, "random")]
)
def test_the_belief_is_calibrated(sight, players, rival):
    belief, truth = beliefs_and_truths(fog(sight, players), rival, 200)
    assert belief.sum(axis=1) == pytest.approx(1, abs=1e-4)
    is_there = np.eye(belief.shape[1])[truth]
    bins = np.digitize(belief, [0.02, 0.05, 0.1, 0.2, 0.4])
    for number in range(1, 5):
        said, happened = belief[bins == number].mean(), is_there[bins == number].mean()
        assert happened == pytest.approx(said, rel=0.2)


def log_loss(belief, truth):
    return -np.log(belief[range(len(truth)), truth]).mean()


@pytest.mark.slow
@pytest.mark.parametrize(("sight", "players", "games"), [(0, 2, 120), (2, 3, 200)])
def test_particles_are_calibrated_up_to_certainty_and_sharper(sight, players, games):
    belief, truth = beliefs_and_truths(fog(sight, players), "random", games, particles=1000)
    is_there, bins = (
        np.eye(belief.shape[1])[truth],
        np.digitize(belief, [0.02, 0.05, 0.1, 0.2, 0.4]),
    )
    for number in range(1, 6):
        said, happened = belief[bins == number].mean(), is_there[bins == number].mean()
        assert happened == pytest.approx(said, rel=0.15)
    quick = beliefs_and_truths(fog(sight, players), "random", 400)
    assert log_loss(belief, truth) < log_loss(*quick)


def test_particles_read_two_unseen_spins_as_doubles_and_then_another():
    """With one disc out, doubles move it by 4 or more, and the next spin by 3 or more."""
    game = fog()
    agent, slot = load("tracker:particles=4000", game), np.array([0])
    agent.start(2, 0)

    def act(first):
        mask = np.isin(range(game.num_actions), state.legal_actions()[-1:])
        state.apply(agent.act(state.observation(0)[None], mask[None], slot, np.array([first]))[0])

    state = game.state_from({"discs": [[1, 71, 71, 71], [7, 71, 71, 71]], "mover": 0})
    state.apply(spin_outcome(1, 2))
    act(True)
    for spin in ((1, 1), (2, 4)):
        state.apply(spin_outcome(*spin))
        state.apply(state.legal_actions()[-1])
    state.apply(spin_outcome(1, 2))
    act(False)
    moved = agent.belief(slot)[0, 1, 0, 8:]
    assert moved[:7].sum() < 0.002
    assert moved[7:].sum() == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_particles_play_whole_games_and_repeat_them(players):
    agents = ["scout:particles=20", *["random"] * (players - 1)]
    first, second = (match(fog(1, players), agents, 1, luck=False) for _ in range(2))
    assert first == second
    assert first["truncated"] == 0


@pytest.mark.parametrize("settings", ["particles=-1", "particles=10,remembers=false"])
def test_particles_that_cannot_work_are_refused(settings):
    with pytest.raises(ValueError, match="particles"):
        load(f"tracker:{settings}", fog())


def test_memory_sharpens_the_belief():
    losses = []
    for remembers in (True, False):
        losses.append(log_loss(*beliefs_and_truths(fog(), "random", 50, remembers=remembers)))
    assert losses[0] < losses[1] - 0.7


def test_the_labels_give_each_rival_discs_stretch():
    state = fog().state_from({"discs": [[3, -1, -1, -1], [-1, 7, 63, 64]], "mover": 0})
    assert labels_of(state, 0).argmax(axis=1).tolist() == [0] * 4 + [0, 1, 8, 9] + [0] * 4
    assert labels_of(state, 1).argmax(axis=1)[4] == 1


def test_a_probe_finds_unseen_discs_in_the_belief_better_than_in_the_observation():
    found = study_probe(fog(), "tracker", 100)["accuracy"]["all"]
    assert found["state"]["ci95"][0] > found["observation"]["ci95"][1]
    with pytest.raises(ValueError, match="hides nothing"):
        study_probe(fog(None), "tracker")


def test_targets_follow_a_seats_own_decisions_to_its_own_result():
    chances = np.array([[[0.2, 0.8]], [[0.9, 0.1]], [[0.4, 0.6]], [[0.5, 0.5]]])
    seats, ended = np.array([[0], [1], [0], [1]]), np.array([[False], [False], [True], [False]])
    returns = np.array([[[0, 0]], [[0, 0]], [[1, -1]], [[0, 0]]])
    targets, is_known = seat_targets(chances, seats, ended, returns, 0.5)
    assert targets[:3, 0].tolist() == [[0.7, 0.3], [0, 1], [1, 0]]
    assert is_known[:, 0].tolist() == [True, True, True, False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sight", "players", "rival", "least"),
    [
        *((sight, 2, "heuristic", least) for sight, least in ((0, 0.6), (2, 0.66), (4, 0.66))),
        *((sight, 2, "value", 0.54) for sight in (0, 2, 4)),
        (1, 3, "heuristic", 0.4),
        (6, 4, "heuristic", 0.3),
    ],
)
def test_scouts_strength(sight, players, rival, least):
    result = match(fog(sight, players), ["scout", *[rival] * (players - 1)], 1000, 77, luck=False)
    assert result["agents"][0]["win_rate"] > least


@pytest.mark.parametrize(("sight", "mark"), [(0, None), (4, None), (5, {"sight": 0})])
def test_scout_is_marked_only_under_a_sight_that_it_did_not_train_with(sight, mark):
    result = match(fog(sight), ["scout", "random"], 2, luck=False)
    assert result["agents"][0].get("trained_under") == mark


@pytest.mark.slow
def test_training_under_sight_learns_with_no_further_flags(tmp_path):
    run = train(
        "casper", tmp_path, options={"players": 2, "sight": 2}, steps=500_000, evaluations=0
    )
    assert run["config"]["algorithm"] == "belief-td"
    assert match(fog(2), [tmp_path, "random"], 400, luck=False)["agents"][0]["win_rate"] > 0.7


@pytest.mark.slow
def test_the_default_response_beats_heuristic_by_twenty_points():
    result = exploit(fog(None), "heuristic", steps=100_000, games=2000)
    assert result["tried"]["td"] > 0.17
    assert result["gain"] > 0.2

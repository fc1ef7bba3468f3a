"""Under recall="rivals_only" our agents remember their own actions, and no other is shown them."""

import gymnasium
import numpy as np
import pytest

import ghostgames_env as gg
from ghostgames_agents import BeliefTracker, exploitability, load
from ghostgames_agents.spooky_stairs.beliefs.own_actions import OwnActions
from ghostgames_experiments import match, study_bluffing
from ghostgames_experiments.results import print_result
from ghostgames_experiments.viewing.analysis import analyse
from spooky_helpers import stairs

EVERYTHING = {"disk_swap": True, "play_on": True, "secret_swaps": True, "steps": 9}
OWN_ENTRY = stairs().observation_layout["log_seat"].start
TABLES = 32


def in_both_views(players, steps=120):
    """The same random games: slots, the step under "none" and under "rivals_only", and actions."""
    batches = [
        stairs(players, recall=recall, **EVERYTHING).batch(TABLES)
        for recall in ("none", "rivals_only")
    ]
    full, struck = (batch.reset(seed=1) for batch in batches)
    for _ in range(steps):
        actions = batches[0].random_actions()
        yield np.arange(TABLES) * players + full.seat, full, struck, actions
        full, struck = (batch.step(actions) for batch in batches)


class Looking(gg.Agent):
    def __init__(self, game, recall=None):
        super().__init__(game)
        self.recall, self.seen = recall, []

    def act(self, observation, mask, slot, first):
        self.seen.append(observation.copy())
        return mask.argmax(axis=1)

    def saw_its_entry(self):
        return np.vstack(self.seen)[:, OWN_ENTRY].any()


def play_by_choose(env, agents, seed=0):
    env.reset(seed=seed)
    actions = []
    for _ in env.agent_iter():
        observation, _, terminated, truncated, info = env.last()
        is_over = terminated or truncated
        actions.append(None if is_over else agents[info["seat"]].choose(observation, info))
        env.step(actions[-1])
    return actions


@pytest.mark.boundscheck
@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_remembered_action_restores_the_observation_bit_for_bit(players):
    own, differed = OwnActions(stairs(players, recall="rivals_only")), 0
    own.start(TABLES * players)
    for slots, full, struck, actions in in_both_views(players):
        restored = own.restored(struck.observation, slots, struck.first)
        assert np.array_equal(restored, full.observation)
        differed += (struck.observation != full.observation).any(axis=1).sum()
        own.note(struck.observation, slots, actions)
    assert differed > 2000


OURS = [
    ("random", {}),
    ("forgetful:miss=0.3", {"players": 4, "disk_swap": True, "play_on": True}),
    ("greedy", {"players": 3}),
    ("optimal", {"steps": 9}),
    ("recurrent", {}),
    ("selfplay", {"secret_swaps": True}),
    ("reader", {"secret_swaps": True}),
    ("bluffer", {"secret_swaps": True}),
    pytest.param("equilibrium", {"preset": "tiny"}, marks=pytest.mark.slow),
]


@pytest.mark.parametrize(("name", "options"), OURS)
def test_our_agents_play_the_very_same_games_in_both_views(name, options):
    def played(recall):
        game = stairs(**{"players": 2} | options, recall=recall)
        agents = [name] + ["random"] * (game.players - 1)
        result = match(game, agents, games=48, seed=3, luck=False)["agents"][0]
        assert result.pop("recall") == recall
        seated = [load(agent, game) for agent in agents]
        for agent in seated:
            agent.start(game.players, 0)
        return result, play_by_choose(gg.spooky_stairs_v0.env(**game.options), seated)

    assert played("rivals_only") == played("none")


def test_our_agents_are_really_not_shown_their_entry_even_if_built_for_another_view():
    seen, greedy = [], load("greedy", stairs(2))
    act = greedy.act
    greedy.act = lambda observation, *rest: seen.append(observation) or act(observation, *rest)
    result = match(stairs(2, recall="rivals_only"), [greedy, "random"], games=100, luck=False)
    assert not np.vstack(seen)[:, OWN_ENTRY].any()
    assert result["agents"][0]["win_rate"] > 0.9


@pytest.mark.parametrize(
    ("option", "wanted", "is_shown", "is_marked"),
    [
        ("rivals_only", None, False, False),
        ("rivals_only", "rivals_only", False, False),
        ("rivals_only", "none", True, True),
        (["rivals_only", "none"], "none", True, True),
        ("none", "none", True, False),
        ("none", "rivals_only", False, False),
    ],
)
def test_one_that_is_shown_more_than_the_game_shows_is_marked(
    option, wanted, is_shown, is_marked, capsys
):
    game = stairs(2, recall=option)
    agent = Looking(game, wanted)
    print_result(match(game, [agent, "random"], games=4, luck=False))
    assert agent.saw_its_entry() == is_shown
    assert ("Looking plays with own last action shown" in capsys.readouterr().out) == is_marked


def test_choose_strikes_the_entry_for_an_agent_that_asks_so_and_cannot_add_it():
    def seen(option, wanted):
        env = gg.spooky_stairs_v0.env(players=3, recall=option)
        agent = Looking(env.game, wanted)
        play_by_choose(env, [agent] * 3)
        return np.vstack(agent.seen)

    for option in ("none", "perfect"):
        assert np.array_equal(seen(option, "rivals_only"), seen("rivals_only", None))
    with pytest.raises(ValueError, match="needs its own last action in the log"):
        seen("rivals_only", "none")


def test_a_tracker_that_is_told_the_actions_believes_the_same_in_both_views():
    trackers = [
        BeliefTracker(stairs(3, recall=recall, **EVERYTHING), 0.7, 0.8, 4)
        for recall in ("none", "rivals_only")
    ]
    for tracker in trackers:
        tracker.start(3 * TABLES)
    for slots, full, struck, actions in in_both_views(3, steps=60):
        expected = trackers[0].update(full.observation, slots, full.first)
        assert np.array_equal(trackers[1].update(struck.observation, slots, full.first), expected)
        trackers[1].played(actions, slots)


@pytest.mark.parametrize("built_for", ["rivals_only", "none"])
def test_a_tracker_that_is_not_told_says_so(built_for):
    tracker = BeliefTracker(stairs(2, recall=built_for, **EVERYTHING))
    tracker.start(2 * TABLES)
    with pytest.raises(ValueError, match=r"played\(\)"):
        [tracker.update(s.observation, slots, s.first) for slots, _, s, _ in in_both_views(2, 3)]


def test_an_agent_whose_choices_are_overruled_says_so_unless_the_mask_tells_it():
    def follow(is_told):
        greedy = load("greedy", stairs(2, recall="rivals_only"))
        greedy.start(2 * TABLES, 0)
        for slots, _, step, actions in in_both_views(2, 30):
            mask = np.eye(26, dtype=bool)[actions] if is_told else step.action_mask
            greedy.act(step.observation, mask, slots, step.first)

    follow(is_told=True)
    with pytest.raises(ValueError, match="a mask that allows only that one"):
        follow(is_told=False)


@pytest.mark.parametrize("name", ["notepad", "guesser"])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_floors_have_no_state_and_play_legally_under_any_option(name, players):
    agent = load(name, stairs(players, **EVERYTHING))
    for slots, *steps, _ in in_both_views(players, 40):
        for step in steps:
            actions = agent.act(step.observation, step.action_mask, slots, step.first)
            assert step.action_mask[range(TABLES), actions].all()
            alone = agent.act(step.observation[-1:], step.action_mask[-1:], [0], [True])
            assert alone == actions[-1]


def test_notepad_needs_its_own_entry():
    def win_rate(recall):
        result = match(stairs(2, recall=recall), ["notepad", "random"], games=2000, luck=False)
        return result["agents"][0]["win_rate"]

    assert win_rate("none") > 0.92
    assert win_rate("rivals_only") < 0.7


def test_guesser_lives_on_what_a_good_rival_gives_away():
    def win_rate(rival):
        game = stairs(2, recall="rivals_only")
        return match(game, ["guesser", rival], games=2000, luck=False)["agents"][0]["win_rate"]

    assert win_rate("greedy") > 0.38
    assert win_rate("random") < 0.58


def test_they_play_the_same_as_a_learners_opponents():
    def rewards(recall):
        env = gymnasium.make_vec(
            "ghostgames/SpookyStairs-v0",
            16,
            players=3,
            recall=recall,
            opponents=["greedy", "recurrent"],
        )
        _, info = env.reset(seed=0)
        for _ in range(80):
            _, reward, *_, info = env.step(info["action_mask"].argmax(axis=1))
            yield reward.tolist()

    assert list(rewards("rivals_only")) == list(rewards("none"))


@pytest.mark.slow
def test_studies_solvers_and_replays_give_the_same_figures_in_both_views(tmp_path):
    def figures(recall):
        game, folder = stairs(2, secret_swaps=True, steps=9, recall=recall), tmp_path / recall
        match(game, ["bluffer", "reader"], games=2, record=[0], out=folder)
        record = gg.GameRecord.load(folder / "game-0.json")
        assert record.game == game
        return (
            [moment.beliefs for moment in analyse(record)],
            study_bluffing(game, ["bluffer"], games=40)["agents"],
            exploitability(stairs(2, preset="tiny", recall=recall), "selfplay"),
            exploitability(stairs(2, steps=5, recall=recall), "greedy"),
        )

    assert figures("rivals_only") == figures("none")

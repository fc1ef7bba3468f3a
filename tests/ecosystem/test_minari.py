import gymnasium
import minari
import numpy as np
import pytest

from ecosystem_helpers import example
from helpers import GYM_IDS, ROOT, run_python


@pytest.fixture(autouse=True)
def private_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


@pytest.mark.parametrize("name", GYM_IDS)
def test_collected_episodes_play_again_in_the_recovered_environment(name):
    env = gymnasium.make(GYM_IDS[name], players=2, opponents="random")
    example("collect_minari.py")["collect"]("games-v0", env, "random", episodes=3, seed=7)
    episodes = minari.load_dataset("games-v0")
    again = episodes.recover_environment()
    assert episodes.total_episodes == 3
    for number, episode in enumerate(episodes):
        observation, info = again.reset(seed=7 + number)
        for step, action in enumerate(episode.actions):
            assert np.array_equal(observation, episode.observations[step])
            assert np.array_equal(info["action_mask"], episode.infos["action_mask"][step])
            observation, reward, terminated, _, info = again.step(action)
            assert (reward, terminated) == (episode.rewards[step], episode.terminations[step])
        assert terminated


def test_the_example_collects_a_winning_agent():
    episodes, _, _, _, wins, _ = run_python(ROOT / "examples/collect_minari.py").stdout.split()
    assert (episodes, int(wins) > 80) == ("100", True)

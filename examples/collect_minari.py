"""Episodes of one seat as a Minari data set. It needs `pip install "minari[create,hdf5]"`.

Minari keeps them in ~/.minari/datasets, or in the folder that MINARI_DATASETS_PATH names.
"""

from typing import Any

import gymnasium
import minari

import ghostgames_agents
import ghostgames_env  # noqa: F401 - registers the environments


def collect(dataset_id: str, env: Any, agent: str, episodes: int, seed: int = 0) -> Any:
    """Each episode's `infos` holds its action masks."""
    collector = minari.DataCollector(env, record_infos=True)
    player = ghostgames_agents.load(agent, env.unwrapped.game)
    player.start(env.unwrapped.game.players, seed)
    for episode in range(episodes):
        observation, info = collector.reset(seed=seed + episode)
        is_over = False
        while not is_over:
            action = player.choose(observation, info)
            observation, _, terminated, truncated, info = collector.step(action)
            is_over = terminated or truncated
    return collector.create_dataset(dataset_id, algorithm_name=agent)


if __name__ == "__main__":
    env = gymnasium.make("ghostgames/SpookyStairs-v0", players=2, opponents="random")
    collect("ghostgames/spooky-stairs/greedy-v0", env, "greedy", episodes=100)
    episodes = minari.load_dataset("ghostgames/spooky-stairs/greedy-v0")
    wins = sum(episode.rewards.sum() == 1 for episode in episodes)
    print(f"{episodes.total_episodes} episodes, {episodes.total_steps} steps, {wins} wins")

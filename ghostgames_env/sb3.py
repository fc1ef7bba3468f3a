"""The games for Stable-Baselines3. Needs the [train] extra."""

from typing import TYPE_CHECKING, Any

from ghostgames_env.adapters.common import game_for
from ghostgames_env.adapters.rendering import Renderer
from ghostgames_env.api.game import Game
from ghostgames_env.play.learner import LearnerBatch, Opponents
from ghostgames_env.render.scene import View
from ghostgames_env.utils.extras import require_extra

if TYPE_CHECKING:
    from ghostgames_env.adapters.sb3.vec_env import LearnerVecEnv

__all__ = ["make_vec_env"]


def make_vec_env(
    game: Game | str,
    n_envs: int = 1,
    *,
    opponents: Opponents = None,
    seat: int | None = None,
    seed: int | None = None,
    on_illegal: str = "lose",
    threads: int = 1,
    render_mode: str | None = None,
    render_view: View = None,
    keep_records: int = 0,
    **options: Any,
) -> "LearnerVecEnv":
    """A `VecEnv` with action masks: one learner at each of `n_envs` tables.

    game: a name, with the game's `options` as keywords, or a `Game`.
    opponents: one agent, or a list that is shuffled for each game and dealt to the other seats.
        The default is "random". A game for one player takes none.
    seat: the learner's seat; None rotates it.
    on_illegal: "lose" ends the game with a loss and a warning; "raise" raises ValueError.

    When a game ends, its info's "seat" is already the next game's: log "terminal_seat".
    """
    require_extra("train")
    from ghostgames_env.adapters.sb3.vec_env import LearnerVecEnv

    game = game_for(make_vec_env, game, options)
    learner = LearnerBatch(game, n_envs, opponents, seat, on_illegal, threads, keep_records)
    env = LearnerVecEnv(learner, Renderer(game, render_mode, render_view))
    if seed is not None:
        env.seed(seed)
    return env

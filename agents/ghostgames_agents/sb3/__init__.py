"""PPO with both action masks and memory, for Stable-Baselines3. Needs the [train] extra."""

from ghostgames_env.utils.extras import require_extra

require_extra("train")

from ghostgames_agents.sb3.algorithm import MaskableRecurrentPPO  # noqa: E402
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy  # noqa: E402

__all__ = ["MaskableRecurrentPPO", "MaskableRecurrentPolicy"]

"""PPO's clipped loss, and the terms that are added to it. Each argument has a row for each step."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

# By term, the setting that weighs it. Any other term is only logged.
_WEIGHTS = {
    "value_loss": "vf_coef",
    "entropy_loss": "ent_coef",
    "kl_loss": "kl_coef",
    "teacher_loss": "teacher_coef",
    "aux_loss": "aux_coef",
}


def normalised(advantages: Tensor) -> Tensor:
    has_spread = len(advantages) > 1
    return (
        (advantages - advantages.mean()) / (advantages.std() + 1e-8) if has_spread else advantages
    )


def ppo_terms(
    log_ratio: Tensor, advantages: Tensor, value_errors: Tensor, entropy: Tensor, clip: float
) -> dict[str, Tensor]:
    ratio = log_ratio.exp()
    gain = torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip))
    return {
        "policy_gradient_loss": -gain.mean(),
        "value_loss": value_errors.square().mean(),
        "entropy_loss": -entropy.mean(),
        "approx_kl": (ratio - 1 - log_ratio).detach().mean(),
        "clip_fraction": ((ratio - 1).abs() > clip).float().mean(),
    }


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    # Classes go second: softmax over a short last axis is slow.
    return torch.nn.functional.cross_entropy(logits.permute(1, 2, 0), labels.permute(1, 2, 0))


def weighted_sum(terms: Mapping[str, Tensor], settings: Mapping[str, Any]) -> Tensor:
    others = (settings[_WEIGHTS[name]] * term for name, term in terms.items() if name in _WEIGHTS)
    loss: Tensor = sum(others, terms["policy_gradient_loss"])
    return loss

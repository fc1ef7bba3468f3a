"""sb3-contrib's masked distribution, made with less work."""

import torch
from sb3_contrib.common.maskable.distributions import MaskableCategorical, MaybeMasks
from torch import Tensor

from ghostgames_agents.networks.actor_critic import MASKED


class QuickCategorical(MaskableCategorical):
    """Its parent normalises the logits twice, each time in several passes; this does so in one."""

    def __init__(self, logits: Tensor, masks: MaybeMasks) -> None:
        torch.distributions.Distribution.__init__(self, logits.shape[:-1], validate_args=False)
        self._original_logits, self._num_events = logits, logits.shape[-1]
        self.apply_masking(masks)

    def apply_masking(self, masks: MaybeMasks) -> None:
        logits, self.masks = self._original_logits, None
        if masks is not None:
            self.masks = torch.as_tensor(masks, dtype=torch.bool, device=logits.device)
            self.masks = self.masks.reshape(logits.shape)
            logits = logits.where(self.masks, MASKED)
        self.logits = self._param = logits.log_softmax(dim=-1)
        self.__dict__.pop("probs", None)

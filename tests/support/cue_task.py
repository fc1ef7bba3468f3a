"""A masked task that only a memory can solve."""

import gymnasium
import numpy as np

CUES, WAIT = 3, 3


class DelayedCue(gymnasium.Env):
    """Shows a cue once. After a delay, in which it may only wait, the learner must name it."""

    observation_space = gymnasium.spaces.Box(0, 1, (CUES + 1,))
    action_space = gymnasium.spaces.Discrete(CUES + 1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.delay = self.np_random.integers(CUES), self.np_random.integers(2, 6)
        return np.eye(CUES + 1, dtype=np.float32)[self.cue], {}

    def action_masks(self):
        return (np.arange(CUES + 1) == WAIT) == (self.delay > 0)

    def labels(self):
        return np.eye(CUES)[[self.cue]]

    def step(self, action):
        assert self.action_masks()[action], "an illegal action"
        self.delay -= 1
        observation = np.float32([0] * CUES + [self.delay == 0])
        return observation, float(action == self.cue), self.delay < 0, False, {}

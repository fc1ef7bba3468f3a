"""The games for Stable-Baselines3: one learner against agents."""

"""The games for Gymnasium: one learner against agents."""

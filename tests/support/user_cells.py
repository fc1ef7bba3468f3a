"""Cells as users might write them, right and wrong."""

import torch
from torch import nn


class Halved(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(features, state) / 2


class Normed(nn.Module):
    """With a wider state, buffers of whole numbers, and a weight that is one number."""

    def __init__(self, input_size, hidden_size):
        super().__init__()
        self.state_size = hidden_size + 1
        self.linear = nn.Linear(input_size, self.state_size)
        self.norm, self.decay = nn.BatchNorm1d(self.state_size), nn.Parameter(torch.tensor(0.5))

    def forward(self, features, state):
        return self.decay * state + self.norm(self.linear(features))


class Paired(nn.GRUCell):
    def forward(self, features, state):
        return 2 * (super().forward(features, state),)


class Narrow(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(features, state)[:, 1:]


class Plain:
    pass

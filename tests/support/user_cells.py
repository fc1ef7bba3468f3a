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


class Dropping(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(nn.functional.dropout(features, 0.5, self.training), state)


class Turning(nn.GRUCell):
    """With complex weights, a causal mask, and a buffer that float32 cannot hold."""

    def __init__(self, input_size, hidden_size):
        super().__init__(input_size, hidden_size)
        self.turn = nn.Parameter(torch.randn(hidden_size, dtype=torch.cfloat))
        self.register_buffer("mask", nn.Transformer.generate_square_subsequent_mask(hidden_size))
        self.register_buffer("odd", torch.tensor(2**40 + 1))

    def forward(self, features, state):
        turned = (super().forward(features, state) * self.turn).imag
        return turned.tanh() @ self.mask.softmax(dim=1) * (self.odd % 2)


class NeverForgets(nn.GRUCell):
    def unroll(self, features, state, keeps):
        states = [state := self(row, state) for row in features]
        return torch.stack(states), state


class Undefined(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(features, state).log()


class Precise(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(features, state.float()).double()


class Unsaved(nn.GRUCell):
    def __init__(self, input_size, hidden_size):
        super().__init__(input_size, hidden_size)
        self.scale = torch.rand(hidden_size)

    def forward(self, features, state):
        return super().forward(features, state) * self.scale


class Gossiping(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(features, state - state.mean(dim=0))


class Noisy(nn.GRUCell):
    def forward(self, features, state):
        return super().forward(nn.functional.dropout(features), state)

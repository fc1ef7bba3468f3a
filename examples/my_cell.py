"""A memory model of your own. From this folder:

ghostgames train shell_game --out runs/mine --algorithm recurrent -s cell=my_cell:GatedRNN
ghostgames match shell_game runs/mine:cell=my_cell:GatedRNN
"""

import torch
from torch import Tensor, nn


class GatedRNN(nn.Module):
    """The input decides how much of each unit is replaced, and scales what the state offers."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(input_size, 3 * hidden_size)
        self.from_state = nn.Linear(hidden_size, hidden_size)

    def forward(self, features: Tensor, state: Tensor) -> Tensor:
        replace, scale, new = self.from_input(features).chunk(3, dim=1)
        candidate = torch.tanh(new + scale.sigmoid() * self.from_state(state))
        return torch.lerp(state, candidate, replace.sigmoid())

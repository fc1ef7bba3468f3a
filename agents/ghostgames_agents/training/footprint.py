"""The memory that training a policy takes, told before any of it is asked for."""

from math import prod

from ghostgames_agents.sb3.policy import dense_layers, recurrent_layers
from ghostgames_agents.training.settings import (
    MemorySettings,
    PolicySettings,
    PPOSettings,
    Settings,
)
from ghostgames_agents.training.trainer import WIDEST_FOR_SOAP
from ghostgames_env import Game
from ghostgames_env.engine import checks

# Saving the state makes a copy of it, and safetensors two more.
_WHILE_SAVING = 4


def require_room_to_train(game: Game, settings: PolicySettings, self_play: bool) -> None:
    inputs = game.observation_size * (settings.frames if isinstance(settings, PPOSettings) else 1)
    if isinstance(settings, MemorySettings):
        shape = settings.hidden, settings.cell, settings.memory_size, settings.trunk
        layers = recurrent_layers(inputs, *shape)
    else:
        layers = 2 * dense_layers(inputs, settings.hidden)  # the actor's and the critic's
    pooled = settings.pool_size if isinstance(settings, PPOSettings) and self_play else 0
    require_room_for(layers, settings, pooled / (1 if isinstance(settings, MemorySettings) else 2))


def require_room_for(layers: list[tuple[int, int]], settings: Settings, copies: float = 0) -> None:
    """`layers`: each one's inputs and outputs. `copies`: how often a pool holds them all again."""
    weights = sum(map(prod, layers))
    state = 3 * weights  # with the optimiser's two moments
    if settings.optimizer == "soap":
        state += sum(2 * side**2 for layer in layers for side in layer if side <= WIDEST_FOR_SOAP)
    state += int(copies * weights)
    rows = max(min(settings.batch_size, settings.tables * settings.n_steps), settings.tables)
    activations = 2 * rows * sum(outputs for _, outputs in layers)
    floats = weights + max(_WHILE_SAVING * state, state + activations)
    checks.fits_in_memory(f"training a network of {weights:,} weights", 4 * floats)

"""Small trainers and small runs."""

from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.training.algorithms import algorithms, settings_for
from ghostgames_agents.training.loop import Task

SMALL = {"tables": 16, "n_steps": 8, "batch_size": 64}


def trainer_for(game, algorithm, against=("random",), self_play=False, threads=1, **settings):
    own = settings_for(algorithm, SMALL | settings)
    trust_cell(settings.get("cell", "gru"))
    helped = settings.get("teacher"), bool(settings.get("aux_coef"))
    return algorithms()[algorithm][1](
        Task(game, own, 0, against, self_play, *helped, "cpu", threads)
    )


def trained(trainer, steps):
    while trainer.steps < steps:
        trainer.iterate(steps)
    return trainer

"""`ghostgames train`. Commands import what they need when run."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ghostgames_experiments.cli.options import (
    AGENT_HELP,
    PATH,
    Numbers,
    game_options,
    parse_options,
    settings_option,
    worker_options,
)

if TYPE_CHECKING:
    from ghostgames_experiments.training.config import RunConfig


@click.command(epilog=AGENT_HELP)
@click.argument("game", required=False)
@click.option("--out", required=True, type=PATH, metavar="DIR", help="A new or empty folder.")
@click.option("--resume", is_flag=True, help="Go on with the run in DIR, from its last checkpoint.")
@click.option("--config", type=PATH, metavar="FILE", help="A TOML file. Flags override it.")
@game_options
@click.option(
    "--algorithm",
    metavar="NAME",
    help="ppo (MaskablePPO), recurrent (the same with a memory), mmd (regularised self-play on "
    "every seat), pbs (the same on public beliefs, for two players with secret swaps), or td (a "
    "value network for Casper, by self-play).  [default: ppo]",
)
@settings_option
@click.option(
    "--against",
    multiple=True,
    metavar="AGENT",
    help="A fixed opponent. Repeat it to draw from several.  [default: random]",
)
@click.option("--start-from", metavar="DIR", help="Start with the network of this other run.")
@click.option("--self-play", is_flag=True, default=None, help="Play a pool of past selves.")
@click.option("--steps", type=int, help="In all, rounded up to whole rollouts.  [default: 1000000]")
@click.option("--seed", type=int, help="The same seed gives the same agent.  [default: 0]")
@click.option("--seeds", type=Numbers(), help="One run for each, such as 1-5, in DIR/seed-N.")
@worker_options
@click.option(
    "--evaluate-against",
    multiple=True,
    metavar="AGENT",
    help="Whom to play now and then. Repeatable.  [default: the fixed opponents, or a baseline]",
)
@click.option("--evaluations", type=int, help="How many times to do so.  [default: 10]")
@click.option("--evaluation-games", type=int, help="Games each time.  [default: 1000]")
@click.option(
    "--measures", multiple=True, metavar="NAME", help="Also log exploitability or feint_rate then."
)
@click.option("--keep-evaluated", is_flag=True, default=None, help="Keep those agents too.")
@click.option("--checkpoint-seconds", type=float, help="Time between checkpoints.  [default: 60]")
@click.option("--keep-checkpoints", type=int, help="How many to keep.  [default: 5]")
@click.option("--device", help="A torch device, such as cuda, or auto.  [default: cpu]")
@click.option("--threads", type=int, help="Torch's threads.  [default: 1]")
def train(
    out: Path,
    resume: bool,
    config: Path | None,
    options: Sequence[str],
    settings: Sequence[str],
    seeds: list[int] | None,
    jobs: int,
    ray: str | None,
    **flags: Any,
) -> None:
    """Train an agent. Needs the [train] extra.

    DIR then serves as an AGENT, and holds the settings, checkpoints, logs and learning curves.
    In Spooky Stairs an agent needs a memory (--algorithm recurrent) or -o recall=perfect.
    `ghostgames list` shows each algorithm's settings.

    \b
      ghostgames train spooky_stairs --out runs/gru -o players=2 \\
          --algorithm recurrent -s aux_coef=2 --against greedy --against random
      ghostgames train casper --out runs/td --algorithm td
      ghostgames train --out runs/gru --resume --steps 2000000
      ghostgames train casper --out runs/ppo --seeds 1,2,3,4 --jobs 2
    """
    from ghostgames_agents.networks.checkpoint import checkpoints_in_run
    from ghostgames_env.engine import parse_settings, require_extra
    from ghostgames_experiments.reporting import terminal
    from ghostgames_experiments.training.config import RunConfig, checked_keys, merged, read_config

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    given |= {"options": parse_options(options), "settings": parse_settings("setting", settings)}
    given = merged(read_config(config) if config else {}, checked_keys(given))
    new = None if resume else RunConfig.from_data(given)
    require_extra("train")
    from ghostgames_experiments.training.printing import training_bar
    from ghostgames_experiments.training.run import resume_run, start_run
    from ghostgames_experiments.training.seeds import runs_in

    if seeds is not None or (resume and runs_in(out)):
        if flags["seed"] is not None:
            raise click.ClickException("a folder of several seeds takes no --seed")
        _train_seeds(new, seeds, given, out, jobs, ray)
        return
    if jobs != 1 or ray is not None:
        raise click.ClickException("--jobs and --ray spread the runs of --seeds; give those too")
    try:
        with training_bar("training") as watch:
            taken = start_run(new, out, watch) if new else resume_run(given, out, watch)
    except (KeyboardInterrupt, OSError):
        if checkpoints_in_run(out):
            _tell_how_to_resume(out, given)
        raise
    terminal.say(
        f"Trained for {taken['steps']:,} steps in {taken['seconds']:,.0f} s. The agent is in {out}"
    )


def _tell_how_to_resume(out: Path, given: dict[str, Any]) -> None:
    from ghostgames_agents.networks.cell_names import is_import_path

    cell = given["settings"].get("cell")
    own_cell = ["-s", f"cell={cell}"] * is_import_path(cell)
    command = shlex.join(["ghostgames", "train", "--resume", "--out", str(out), *own_cell])
    click.echo(f"The last checkpoint is safe. To go on from it: {command}")


def _train_seeds(
    new: "RunConfig | None",
    seeds: list[int] | None,
    given: dict[str, Any],
    out: Path,
    jobs: int,
    ray: str | None,
) -> None:
    from ghostgames_agents.training.trainer import usable_device
    from ghostgames_experiments.reporting import terminal
    from ghostgames_experiments.training.printing import print_seeds
    from ghostgames_experiments.training.seeds import prepare_seeds, require_seeds, train_seeds
    from ghostgames_experiments.workers import check_workers, workers_for

    check_workers(jobs, ray)
    if not new and seeds is not None:
        require_seeds(seeds, out)
    given.pop("seed", None)  # a config file's; each run has its own
    with workers_for(jobs, ray) as workers:
        if new:
            if workers.shares_disk:
                usable_device(new.device, new.settings)
            workers.reserve(new.threads, new.device)  # which may refuse, before there is a folder
            prepare_seeds(new, seeds, out)
        try:
            with terminal.progress_bar("training", keep=True) as update:
                rows = train_seeds(given, out, workers, update)
        except (KeyboardInterrupt, OSError):
            _tell_how_to_resume(out, given)
            raise
    print_seeds(rows)
    terminal.say(f"The agents are in {out}")

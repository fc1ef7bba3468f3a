"""`ghostgames train`. Commands import what they need when run."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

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


@click.command(epilog=AGENT_HELP)
@click.argument("game", required=False)
@click.option("--out", required=True, type=PATH, metavar="DIR", help="A new or empty folder.")
@click.option("--resume", is_flag=True, help="Go on with the run in DIR, from its last checkpoint.")
@click.option(
    "--config",
    type=PATH,
    metavar="FILE",
    help="A TOML file, or a suite's protocol such as memory-v2/short. Flags override it.",
)
@game_options
@click.option(
    "--algorithm",
    metavar="NAME",
    help="In place of the game's recipe: recurrent (PPO with a memory), mmd (regularised self-play "
    "on every seat), pbs (the same on public beliefs, for two players with secret swaps), td (a "
    "value network for Casper, by self-play), belief-td (the same under limited sight), or ppo "
    "(MaskablePPO, without a memory).",
)
@click.option("--reward-only", is_flag=True, default=None, help="Use no labels and no teacher.")
@settings_option
@click.option(
    "--against",
    multiple=True,
    metavar="AGENT",
    help="A fixed opponent. Repeat it to draw from several.  [default: the recipe's, or random]",
)
@click.option("--start-from", metavar="DIR", help="Start with the network of this other run.")
@click.option(
    "--self-play",
    is_flag=True,
    default=None,
    help="Play itself: regularised, or against past selves with --algorithm recurrent or ppo.",
)
@click.option(
    "--steps",
    type=int,
    help="In all, rounded up to whole rollouts.  [default: the recipe's, or 1000000]",
)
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
@click.option("--threads", type=int, help="Threads to train on.  [default: the recipe's, or 1]")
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

    With no flags, it follows the game's recipe, which takes a few minutes on two cores. Flags
    override the recipe, and --algorithm sets it aside. DIR then serves as an AGENT, and holds the
    settings, checkpoints, logs and learning curves. `ghostgames list` shows the settings.

    \b
      ghostgames train spooky_stairs --out runs/stairs
      ghostgames train casper --out runs/casper -o players=2 --seeds 1,2,3 --jobs 2
      ghostgames train shell_game --out runs/mine --algorithm recurrent -s cell=lstm
      ghostgames train --config memory-v2/short --out runs/gru -s cell=gru --seeds 1,2,3
      ghostgames train --out runs/mine --resume --steps 2000000
    """
    from ghostgames_agents.networks.checkpoint import checkpoints_in_run, runs_in
    from ghostgames_env.utils.key_values import parse_settings
    from ghostgames_experiments.reporting.terminal import say
    from ghostgames_experiments.training.config import checked_keys, merged, read_config
    from ghostgames_experiments.training.function import train_in
    from ghostgames_experiments.training.printing import print_seeds, training_bar

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    given |= {"options": parse_options(options), "settings": parse_settings("setting", settings)}
    given = merged(read_config(config) if config else {}, checked_keys(given))
    if flags["seed"] is not None and (seeds is not None or (resume and runs_in(out))):
        raise click.ClickException("a folder of several seeds takes no --seed")
    try:
        with training_bar("training") as watch:
            run = train_in(out, given, resume, say, seeds, jobs, ray, watch)
    except (KeyboardInterrupt, OSError):
        if checkpoints_in_run(out) or runs_in(out):
            _tell_how_to_resume(out)
        raise
    if "runs" in run:
        print_seeds(run)
        say(f"The agents are in {out}")
    else:
        steps, seconds = (run["history"][-1][key] for key in ("steps", "seconds"))
        say(f"Trained for {steps:,.0f} steps in {seconds:,.0f} s. The agent is in {out}")


def _tell_how_to_resume(out: Path) -> None:
    from ghostgames_agents.networks.cell_names import is_import_path
    from ghostgames_agents.networks.checkpoint import runs_in
    from ghostgames_env.play.agent_loading import names_code
    from ghostgames_experiments.training.folder import RunFolder

    config = RunFolder([*runs_in(out), out][0]).read_config()
    cell = vars(config.settings).get("cell")
    own = ["-s", f"cell={cell}"] * is_import_path(cell)
    own += config.flags_naming({*filter(names_code, config.agents())})
    command = shlex.join(["ghostgames", "train", "--resume", "--out", str(out), *own])
    click.echo(f"The last checkpoint is safe. To go on from it: {command}")

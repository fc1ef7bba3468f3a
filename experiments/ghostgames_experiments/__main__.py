"""`python -m ghostgames_experiments` is the `ghostgames` command."""

from ghostgames_experiments.cli import main

main(prog_name="ghostgames")

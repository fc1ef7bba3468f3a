"""The benchmark's report in the terminal."""

from ghostgames_experiments.reporting.estimate import Result
from ghostgames_experiments.reporting.terminal import print_table, say


def _spread(values: Result, style: str) -> str:
    return f"{values['median']:{style}} ({values['min']:{style}} to {values['max']:{style}})"


def _work(work: Result) -> str:
    threads = f", {work['threads']} threads" * (work["threads"] > 1)
    size = f" [{work['observation_size']}]" if work["observation_size"] else ""
    return f"{work['game']}: {work['work']}{threads}{size}"


def _print(title: str, headers: list[str], rows: list[list[str]]) -> None:
    if rows:
        say(title)
        print_table(headers, rows)
        say("")


def show(report: Result) -> None:
    _print(
        f"Decisions a second with {report['players']} players: medians and ranges of "
        f"{report['repeats']} repeats",
        ["game", "work", "threads ", "decisions a second "],
        [
            [
                row["game"],
                row["work"],
                str(row["threads"]),
                _spread(row["decisions_per_second"], ",.0f"),
            ]
            for row in report["results"]
        ],
    )
    _print(
        "Ratios within each repeat. Peers play other games. Observation sizes are in [brackets]",
        ["ours", "beside", "at ", "ratio "],
        [
            [
                _work(row["ours"]),
                _work(row["beside"]),
                f"{row['beside']['decisions_per_second']['median']:,.0f}",
                _spread(row["ratio"], ".2f"),
            ]
            for row in report["comparisons"]
        ],
    )
    _print(
        "Training with MaskablePPO",
        ["game", "against", "tables ", "time in the environment and opponents "],
        [
            [r["game"], r["opponents"], f"{r['tables']:,}", _spread(r["share"], ".1%")]
            for r in report["environment_shares"]
        ],
    )
    _print(
        "Batch.step by the number of tables, on one thread",
        ["game", "tables ", "decisions a second ", "MB "],
        [
            [
                r["game"],
                f"{r['tables']:,}",
                _spread(r["decisions_per_second"], ",.0f"),
                f"{r['bytes'] / 1e6:,.2f}",
            ]
            for r in report["scaling"]
        ],
    )
    _print(
        "From starting Python",
        ["until", "seconds "],
        [[row["what"], _spread(row["seconds"], ".2f")] for row in report["start_up"]],
    )
    for extra in report["missing_extras"]:
        say(f'More peers need the [{extra}] extra: pip install ".[{extra}]"')

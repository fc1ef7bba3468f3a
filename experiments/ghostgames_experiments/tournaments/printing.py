"""A tournament in the terminal."""

from ghostgames_experiments.matches.report import NO_LUCK
from ghostgames_experiments.reporting.labels import label_notes
from ghostgames_experiments.reporting.tables import TextTable
from ghostgames_experiments.reporting.terminal import print_wide_table, say
from ghostgames_experiments.tournaments import wording
from ghostgames_experiments.tournaments.wording import Result


def print_text_table(table: TextTable) -> None:
    say(f"\n{table.title}")
    print_wide_table(table.headers, table.rows)
    if table.note:
        say(table.note)


def print_tournament(result: Result, could_correct: bool = False) -> None:
    if verdict := wording.verdict(result):
        say(verdict)
    say(wording.headline(result))
    if result["standings"]:
        print_text_table(wording.standings_table(result))
    if result["lineups"]:
        print_text_table(wording.payoff_table(result))
    if result["standings"]:
        print_text_table(wording.seats_table(result))
    say()
    for note in label_notes(wording.labels_of(result)):
        say(note)
    for warning in wording.warnings_of(result):
        say(f"Warning: {warning}")
    if could_correct and not result["luck"]:
        say(NO_LUCK)

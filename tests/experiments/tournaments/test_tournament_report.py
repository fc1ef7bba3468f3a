import base64
import csv
import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from rich.console import Console

from ghostgames_experiments import plot, print_result, tournament
from ghostgames_experiments.tournaments import charts
from ghostgames_experiments.tournaments.wording import payoff_table, verdict
from spooky_helpers import stairs
from tournament_helpers import SAMPLES


def test_an_agent_with_no_result_has_no_row_or_column_in_the_payoff_table():
    agents = {"broken": lambda o, m: 0, "a": "greedy", "b": "random"}
    table = payoff_table(tournament(stairs(2, steps=4), agents, games=200))
    assert [row[0] for row in table.rows] == ["1. a", "2. b"]
    assert len(table.headers) == 3


def test_if_every_line_up_fails_there_is_still_a_report():
    result = tournament(stairs(2, steps=4), ["random", lambda o, m: 0], games=2, out="out")
    assert (result["standings"], result["games"], len(result["failures"])) == ([], 0, 1)
    assert "tournament(..., games=2, seed=0)" in Path("out/report.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="every line-up failed"):
        plot(result)


@pytest.mark.filterwarnings("error")
def test_odd_names_leave_the_plots_whole():
    tournament(stairs(2, steps=4), {"a\uffff": "random", "名前" * 200: "greedy"}, 4, out="out")
    for svg in re.findall(r'base64,([^"]+)', Path("out/report.html").read_text(encoding="utf-8")):
        assert "a" in "".join(ElementTree.fromstring(base64.b64decode(svg)).itertext())


def test_a_narrow_terminal_gets_wide_tables_in_parts(monkeypatch, capsys):
    result = tournament(stairs(2, steps=4), ["random"] * 4, games=4)
    monkeypatch.setattr(
        "ghostgames_experiments.reporting.terminal._console", lambda *_: Console(width=80)
    )
    print_result(result)
    printed = capsys.readouterr().out
    assert printed.count("(") == printed.count(")") == len(re.findall(r"\([^(\n]+\)", printed)) > 30


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.filterwarnings("error")
def test_the_files_agree_with_the_result_and_names_stay_text():
    names = ["<script>alert(1)</script>", '=1+1,"x"', " @SUM(A1)", "1-2", "Zoë $\\frac$ 幽霊 [red]"]
    result = tournament(stairs(2, steps=4), dict.fromkeys(names, "random"), games=40, out="out")
    assert json.loads(Path("out/results.json").read_text()) == result
    shown = {name: "'" * (0 < number < 4) + name for number, name in enumerate(names)}
    tables = {}
    for table in ("standings", "payoff", "lineups"):
        assert Path(f"out/{table}.csv").read_bytes().startswith(b"\xef\xbb\xbf")
        with Path(f"out/{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            tables[table] = list(csv.DictReader(file))
        assert {row["agent"] for row in tables[table]} == set(shown.values())
    for row, standing in zip(tables["standings"], result["standings"], strict=True):
        assert (row["agent"], float(row["rating"])) == (shown[standing["name"]], standing["rating"])
        assert float(row["seat_1_high"]) == standing["seats"][1]["ci95"][1]
    assert (tables["payoff"][5]["agent"], tables["payoff"][5]["against"]) == (
        shown[names[1]],
        "' @SUM(A1)",
    )
    assert (
        float(tables["payoff"][5]["corrected"]) == result["payoff"][1][2]["corrected"]["win_rate"]
    )

    page = Page(Path("out/report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert set(names) < set(page.texts)
    assert all(source.startswith("data:") for source in page.sources)
    # In the two plots of dots and in the table by seat, at least.
    assert all(page.texts.count(name) >= 3 for name in names)


def test_the_charts_put_each_figure_where_it_belongs():
    result = tournament(stairs(2, steps=4), ["random", "greedy", "forgetful"], games=200)
    ratings, seats = charts.ratings(result), charts.seats(result)
    for number, row in enumerate(result["standings"]):
        for chart, series, figures in (
            (ratings, 0, [row["rating"], *row["rating_ci95"]]),
            (seats, 1, 100 * np.array([row["seats"][1]["win_rate"], *row["seats"][1]["ci95"]])),
        ):
            places, values = zip(
                *((x, int(text.strip("%"))) for x, text in chart.ticks), strict=True
            )
            name, estimates = chart.rows[number]
            assert name == row["name"]
            assert np.interp(estimates[series], places, values) == pytest.approx(figures, abs=0.1)
    squares = [square for _, row in charts.payoff(result).rows for square in row if square]
    assert [square.text for square in squares] == [t.get_text() for t in plot(result).axes[0].texts]
    red, _, blue = bytes.fromhex(squares[1].colour[1:])  # the best against the worst
    assert blue > red


def test_the_report_opens_with_the_paired_difference_and_marks_the_clear_cells(capsys):
    result = tournament(stairs(2), ["greedy", "optimal", "optimal"], 1000)
    print_result(result)
    assert re.match(
        r"optimal has .* overlaps .* It ties with optimal #2, .* not clear of zero",
        capsys.readouterr().out,
    )
    marks = [["*" in cell for cell in row[1:]] for row in payoff_table(result).rows]
    assert marks == [[False, False, True], [False, False, True], [True, True, False]]
    texts = [text.get_text() for text in plot(result).axes[0].texts]
    assert texts == ["50%", "52%*", "50%", "52%*", "48%*", "48%*"]

    result = tournament(stairs(2), ["greedy", "optimal"], 1000)
    assert result["lead"]["value"] == pytest.approx(
        2 * result["payoff"][1][0]["corrected"]["win_rate"] - 1
    )
    assert re.fullmatch(
        r"optimal has the best .* all others\. It leads greedy.* is \+3\.\d .* is clear of zero\.",
        verdict(result),
    )
    result["lead"] = {"value": -0.04, "ci95": [-0.08, -0.0003]}
    assert re.search(r"But greedy, the next, leads .* \(\+0.03 to \+8.00\)", verdict(result))


def test_a_stored_result_of_format_1_gets_its_verdict_and_plot():
    stored = json.loads((SAMPLES / "tournament-format-1/results.json").read_text())
    lead = tournament(stairs(2, steps=4), ["greedy", "random"], 20)["lead"]
    assert verdict(stored) == verdict(stored | {"lead": lead})
    assert plot(stored).axes[0].texts


@pytest.mark.slow
def test_six_long_names_stay_distinct_and_no_column_is_cut_off_on_screen_or_paper():
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    names = [
        f"runs/sweep/recurrent-gru/seed-{n}/spooky_stairs/checkpoints/last.json" for n in "123456"
    ]
    result = tournament(stairs(2, steps=4), dict.fromkeys(names, "random"), 100, out="out")
    labels = [label.get_text() for label in plot(result).axes[0].get_yticklabels()]
    assert len({re.search(r"seed-\d", label)[0] for label in labels}) == 6
    a4 = round((210 - 2 * 14) / 25.4 * 96)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.goto(Path("out/report.html").resolve().as_uri())
        assert all(name in page.inner_text("body") for name in names)
        for media, width in (("screen", 390), ("screen", 1280), ("print", a4)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".verdict").bounding_box()["y"] < 150
            cut_off = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"
            assert width == 390 or not page.locator(".wide").evaluate_all(cut_off)


def test_the_verdict_names_whom_the_best_rated_agent_loses_to():
    result = tournament(stairs(2, steps=4), ["greedy", "forgetful:miss=0.5", "random"], 400)
    assert "loses" not in verdict(result)
    result["payoff"][0][2]["corrected"] = {"win_rate": 0.4, "ci95": [0.38, 0.42]}
    assert verdict(result).endswith(
        "It loses to random, against which it wins 40.0% (38.0 to 42.0)."
    )


def test_with_most_games_truncated_the_better_side_is_still_blue(tmp_path):
    result = tournament(stairs(2, max_turns=20), ["greedy", "random"], 400, out=tmp_path / "t")
    better, worse = (square for _, row in charts.payoff(result).rows for square in row if square)
    assert int(better.text.removesuffix("%*")) < 50
    for square, is_blue in ((better, True), (worse, False)):
        red, _, blue = bytes.fromhex(square.colour[1:])
        assert (blue > red) == is_blue
    page = (tmp_path / "t/report.html").read_text(encoding="utf-8")
    assert page.index("With players=2, max_turns=20") < page.index('class="verdict"')

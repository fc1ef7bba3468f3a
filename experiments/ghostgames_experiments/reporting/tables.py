"""Tables as CSV, Markdown and LaTeX. Names are users' text, and stay text in each."""

import csv
import re
from collections.abc import Iterable, Mapping
from io import StringIO
from typing import Any, NamedTuple

_IN_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*-`'"}  # no arguments, and no ligatures
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class TextTable(NamedTuple):
    title: str
    headers: list[str]  # one that ends in a space is that of a column of numbers
    rows: list[list[str]]
    note: str = ""


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula, and convert one like a number."""
    if isinstance(cell, str) and ((start := cell.lstrip()[:1]) in "=+-@" or start.isdigit()):
        return f"'{cell}" if cell else cell
    return cell


def as_csv(rows: Iterable[Mapping[str, Any]]) -> bytes:
    rows, text = list(rows), StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    if columns := list(dict.fromkeys(column for row in rows for column in row)):
        writer.writerows([columns, *(map(_as_text, map(row.get, columns)) for row in rows)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles names


def with_ends(column: str, value: float | None, ends: list[float] | None) -> dict[str, Any]:
    low, high = ends or (None, None)
    return {column: value, f"{column}_low": low, f"{column}_high": high}


def as_markdown(table: TextTable) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", text.strip())

    rules = ["---:" if header.endswith(" ") else "---" for header in table.headers]
    lines = [map(plain, table.headers), rules, *(map(plain, row) for row in table.rows)]
    body = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    return f"**{plain(table.title)}**\n\n{body}" + f"\n{plain(table.note)}\n" * bool(table.note)


def as_latex(table: TextTable) -> str:
    """It needs the packages booktabs and graphicx."""

    def line(cells: list[str]) -> str:
        return " & ".join(cell.strip().translate(_IN_LATEX) for cell in cells) + r" \\"

    columns = "".join("r" if header.endswith(" ") else "l" for header in table.headers)
    caption = f"{table.title}. {table.note}".strip().translate(_IN_LATEX)
    lines = [
        *(r"\begin{table}", rf"\caption{{{caption}}}", r"\resizebox{\linewidth}{!}{%"),
        *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.headers), r"\midrule"),
        *map(line, table.rows),
        *(r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"

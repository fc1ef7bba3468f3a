"""What MkDocs needs to build the site from pages and docstrings that are written as plain text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from ghostgames_experiments.benchmarks.report import leaderboard_table
from ghostgames_experiments.benchmarks.suites import ALL_SUITES, leaderboard, parts_of
from ghostgames_experiments.cli import main
from ghostgames_experiments.cli.catalogue import catalogue, settings_table
from ghostgames_experiments.reporting.labels import training_notes
from ghostgames_experiments.reporting.tables import as_markdown

ROOT = Path(__file__).parents[1]
COPIES = "repository"  # the site's folder for the files outside docs/ that its pages link to
_OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)]+)\)")
_LANGUAGES = {".py": "python", ".toml": "toml", ".txt": "text"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """A link out of docs/ would lead nowhere on the site, so the site gets a copy of its target."""
    pages = files.documentation_pages()
    for name in {name for page in pages for name in _OUTSIDE_LINK.findall(page.content_string)}:
        if (ROOT / name).exists():  # otherwise MkDocs reports the broken link
            files.append(File.generated(config, _copy_of(name), content=_content(ROOT / name)))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    generated = {
        "<!-- each command's help -->": _help_sections(main, "ghostgames"),
        "<!-- the algorithms' settings -->": _settings(),
        "<!-- the leaderboards -->": _leaderboards(),
    }
    for comment, sections in generated.items():
        if comment in markdown:
            markdown = markdown.replace(comment, "\n\n".join(sections))
    return _OUTSIDE_LINK.sub(lambda link: f"]({_copy_of(link[1])})", markdown)


def _settings() -> Iterator[str]:
    yield "## The algorithms' settings"
    yield as_markdown(settings_table(catalogue()))


def _leaderboards() -> Iterator[str]:
    board = leaderboard()
    for name in (each for suite in ALL_SUITES for each in (suite, *parts_of(suite))):
        table = as_markdown(leaderboard_table(name, board[name]))
        yield f"## {name}\n\n{table}\n{' '.join(training_notes(board[name]))}"


def _help_sections(
    command: click.Command, name: str, parent: click.Context | None = None
) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=90, show_default=True)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for child_name, child in command.commands.items():
            yield from _help_sections(child, child_name, context)


def _copy_of(name: str) -> str:
    return f"{COPIES}/{name}.md" if _is_shown(ROOT / name) else f"{COPIES}/{name}"


def _is_shown(path: Path) -> bool:
    """As a page. Other files, such as notebooks, are downloaded."""
    return path.is_dir() or path.suffix in _LANGUAGES


def _content(path: Path) -> str | bytes:
    if not _is_shown(path):
        return path.read_bytes()
    parts = ["---\nsearch: {exclude: true}\n---", f"# {path.relative_to(ROOT).as_posix()}"]
    if path.is_dir():
        for file in sorted(file for file in path.rglob("*") if file.suffix in _LANGUAGES):
            parts += [f"## {file.relative_to(path).as_posix()}", _listing(file)]
    else:
        parts.append(_listing(path))
    return "\n\n".join(parts)


def _listing(file: Path) -> str:
    return f"````{_LANGUAGES[file.suffix]}\n{file.read_text(encoding='utf-8')}````"


class PlainDocstrings(griffe.Extension):
    """Shows a docstring's `name: meaning` lines as a list, and links the pages that it names."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            first, *others = obj.docstring.value.split("\n\n")
            text = "\n\n".join([first, *map(_with_list, others)])
            obj.docstring.value = re.sub(r"docs/(\w+\.md)", r"[\g<0>](\1)", text)


def _with_list(paragraph: str) -> str:
    text, items = re.subn(r"(?m)^`?(\w+(?:, \w+)*)`?: ", r"- `\1`: ", paragraph)
    # Items go on in indented lines, so any other line begins a paragraph.
    return re.sub(r"(?m)^(- .*|    .*)\n(?![- ])", r"\1\n\n", text) if items else paragraph

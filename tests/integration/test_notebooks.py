"""The notebooks run at a small size, and are stored with the outputs of a whole run."""

import ast

import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter

from ghostgames_experiments import plot, print_result
from helpers import ROOT

every_notebook = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)
SMALL = "GAMES = 20; STEPS = 1"


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def pictures_in(kinds):
    return sorted(kind for kind in kinds if kind.startswith("image/"))


@pytest.mark.slow
@every_notebook
def test_it_runs_and_shows_the_pictures_that_it_is_stored_with(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "notebook"}
    for cell in code_cells(path):
        *body, last = ast.parse(SMALL if cell.metadata.get("tags") else cell.source).body
        is_shown = isinstance(last, ast.Expr)
        exec(compile(ast.Module(body + [last] * (not is_shown), []), path.name, "exec"), names)
        value = is_shown and eval(compile(ast.Expression(last.value), path.name, "eval"), names)
        stored = [kind for output in cell.outputs for kind in output.get("data", ())]
        assert pictures_in(DisplayFormatter().format(value)[0]) == pictures_in(stored)
    assert not any(tmp_path.iterdir())


@every_notebook
def test_it_is_stored_as_run_from_top_to_bottom_without_complaint(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in outputs)


@pytest.mark.parametrize("show", [plot, print_result])
def test_only_results_can_be_shown(show):
    with pytest.raises(ValueError, match="result must be what"):
        show({"win_rate": 1})

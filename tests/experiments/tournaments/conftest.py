import pytest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROUND_LOG", str(tmp_path / "log"))


@pytest.fixture
def no_plots(monkeypatch):
    """They take longer than a tiny tournament."""
    monkeypatch.setattr("ghostgames_experiments.tournaments.plots.as_svg", lambda *_: b"")

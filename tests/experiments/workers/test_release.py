"""What makes a worker's ghostgames the same as the sender's."""

import cloudpickle
import pytest

from ghostgames_experiments.workers import release

CODE = b"def roll():\n    return 6\n"


@pytest.fixture
def run_on(tmp_path, monkeypatch):
    def run(workers_files):
        for side, files in (("sender", {"game.py": CODE}), ("worker", workers_files)):
            (tmp_path / side / "games").mkdir(parents=True, exist_ok=True)
            for name, code in files.items():
                (tmp_path / side / "games" / name).write_bytes(code)
        (tmp_path / "worker/games/.#game.py").symlink_to("nowhere")
        (tmp_path / "sender/games/notes.py").write_text("only = 'here'")
        workers = release.module_digests(tmp_path / "worker/games")
        monkeypatch.setattr(release, "release", lambda: workers)
        senders = release.module_digests(tmp_path / "sender/games")
        return release.execute_if_alike(cloudpickle.dumps(lambda: "done"), senders)

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"game.py": CODE.replace(b"\n", b"\r\n")},
        {"game.py": b"\xef\xbb\xbf# dice\n\n" + CODE.replace(b"6", b"6  # always")},
        {"game.py": CODE, "game_old.py": b"x = 1", "draft.py": b"def (", "._game.py": b"\0\xff"},
    ],
)
def test_line_ends_comments_and_stray_files_make_no_difference(run_on, files):
    assert run_on(files) == "done"


def test_other_code_is_refused_and_named(run_on):
    assert "games/game.py differs on" in str(run_on({"game.py": CODE.replace(b"6", b"5")}))


@pytest.mark.slow
def test_the_release_covers_all_three_packages():
    assert {file.partition("/")[0] for file in release.release()} == set(release.PACKAGES)

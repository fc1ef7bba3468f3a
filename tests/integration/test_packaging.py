"""Installs as a user's would, in an environment without torch. Needs git and a package index."""

import json
import os
import shutil
import subprocess
import venv

import pytest

from helpers import ROOT, run_python

pytestmark = pytest.mark.slow


def run(*arguments, cwd, check=True):
    done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True, timeout=500)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("source") / "ghostgames"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "runs", "dist"))
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def install(target, scripts):
    """Returns the contents of the three packages, by path."""
    run(scripts / "pip", "uninstall", "-y", "ghostgames", cwd=scripts)
    run(
        scripts / "pip",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        target,
        cwd=scripts,
    )
    files = scripts.parent.glob("**/site-packages/ghostgames_*/**/*.*")
    return {file: file.read_bytes() for file in files}


def test_an_install_from_git_or_a_wheel_plays_from_another_folder(repository, scripts, tmp_path):
    run_python("-m", "build", "--outdir", tmp_path / "dist", repository)
    from_git = install(f"git+{repository.as_uri()}", scripts)
    assert install(*tmp_path.glob("dist/*.whl"), scripts) == from_git
    # Templates, weights and the leaderboard must all have come along.
    sources = (ROOT.glob(f"{root}ghostgames_*/**/*.*") for root in ("", "agents/", "experiments/"))
    names = {file.name for files in sources for file in files if "__pycache__" not in file.parts}
    assert {file.name for file in from_git} == names
    assert run(scripts / "python", "-c", "import torch", cwd=tmp_path, check=False).returncode

    trained = ROOT / "tests/samples/run-format-1"
    for game, agent in (
        ("casper", "value"),
        ("spooky_stairs", "recurrent"),
        ("spooky_stairs", trained),
    ):
        printed = run(
            scripts / "ghostgames",
            "match",
            game,
            agent,
            "random",
            "--json",
            "--no-luck",
            cwd=tmp_path,
        )
        assert json.loads(printed.stdout)["agents"][0]["win_rate"] > 0.8

    record = ROOT / "tests/samples/record-format-1.json"
    run(scripts / "ghostgames", "replay", record, "--moves=1-2", "--out=game.gif", cwd=tmp_path)

    (tmp_path / "model.zip").touch()
    for arguments, extra in (
        (["train", "casper", "--out", "run"], "[train]"),
        (["demo"], "[train]"),
        (["exploit", "greedy"], "[train]"),
        (["match", "casper", "model.zip", "random"], "[train]"),
        (["tournament", "casper", "random", "runner", "--ray", "auto"], "[ray]"),
        (["bench", "--peers"], "[openspiel]"),
    ):
        refused = run(scripts / "ghostgames", *arguments, cwd=tmp_path, check=False)
        (message,) = refused.stderr.splitlines()
        assert refused.returncode == 1
        assert extra in message
    assert not (tmp_path / "run").exists()

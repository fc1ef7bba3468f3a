"""Installs as a user's would, in an environment without torch. Needs git and a package index."""

import json
import os
import shutil
import subprocess
import venv

import pytest

from helpers import ROOT, run_python

pytestmark = pytest.mark.xdist_group("packaging")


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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_plays_matches_from_another_folder(source, repository, scripts, tmp_path):
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run_python("-m", "build", "--outdir", tmp_path / "dist", repository)
        (target,) = tmp_path.glob("dist/*.whl")
    run(scripts / "pip", "uninstall", "-y", "ghostgames", cwd=tmp_path)
    run(
        scripts / "pip",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        target,
        cwd=tmp_path,
    )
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

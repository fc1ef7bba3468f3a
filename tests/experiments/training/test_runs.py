"""`ghostgames train` and `exploit`: settings in, a folder out, and whatever may cut a run short."""

import csv
import errno
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import ghostgames_env as gg
from ghostgames_agents import load
from ghostgames_agents.networks.checkpoint import checkpoints_in_run, opening
from ghostgames_agents.training.loop import Trainer
from ghostgames_agents.training.maskable_ppo import MaskablePPOTrainer
from ghostgames_agents.training.opponent_pool import PolicyTrainer
from ghostgames_experiments import train
from ghostgames_experiments.training.config import read_config
from ghostgames_experiments.training.folder import RunFolder
from ghostgames_experiments.training.state_file import read_state
from helpers import ROOT, command, plain_match, run_python

TINY = "-o players=2 -s tables=16 -s n_steps=8 -s batch_size=64 --evaluation-games 10"
STAIRS = f"train spooky_stairs --out run {TINY} -s hidden=[8] --evaluations 2 --algorithm ppo"
RUN = Path("run")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_curves(monkeypatch):
    """They take longer than a tiny run."""
    monkeypatch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)


def logged(folder=RUN):
    with (folder / "progress.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def steps_logged():
    return [int(row["steps"]) for row in logged()]


def on_tensorboard(tag):
    return EventAccumulator("run/tensorboard").Reload().Scalars(tag)


def steps_saved(folder=RUN):
    with opening(folder) as checkpoint:
        return checkpoint.training["steps"]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.slow
def test_a_run_shows_logs_and_records_what_it_did():
    rival = "user_agents:Picky:word=$^{_$größer"
    result = command(f"{STAIRS} --steps 500 --seed 3 --evaluate-against '{rival}'")
    assert "Trained for 512 steps" in result.stdout
    assert result.stderr.count(f"against {rival}") == 2
    assert steps_logged() == [128, 256, 384, 512]
    rates = [float(row[f"win_rate/{rival}"]) for row in logged()[1::2]]
    assert [event.value for event in on_tensorboard(f"win_rate/{rival}")] == pytest.approx(rates)
    assert (RUN / "curves.png").read_bytes().startswith(b"\x89PNG")
    record = json.loads((RUN / "run.json").read_text())
    assert record["config"]["options"] == gg.load("spooky_stairs", players=2).options
    assert (record["config"]["seed"], record["config"]["settings"]["gamma"]) == (3, 1)
    assert record["starts"][0]["versions"]["torch"] == torch.__version__
    assert (
        json.loads(command("match spooky_stairs run random --games 4 --json").stdout)["games"] == 4
    )


KINDS = [
    f"{STAIRS} -s frames=2 -s optimizer=adam --against random --against forgetful",
    f"{STAIRS} --algorithm recurrent -s aux_coef=1 --against greedy --self-play "
    "-s pool_every=128 -s pool_size=3",
    f"{STAIRS.replace('n_steps=8', 'n_steps=4')} --algorithm mmd -s optimizer=muon -s cell=lstm",
    f"train casper --out run {TINY} --algorithm td --evaluations 0",
    f"{STAIRS} --algorithm pbs -o secret_swaps=true",
]
every_kind = pytest.mark.parametrize("line", KINDS, ids=["ppo", "recurrent", "mmd", "td", "pbs"])


@every_kind
@pytest.mark.slow
def test_the_same_seed_trains_the_same_agent_however_it_is_watched(line, no_curves):
    def weights(flags):
        command(f"{line} --steps 384 {flags}")
        data = checkpoints_in_run(RUN)[-1].with_suffix(".safetensors").read_bytes()
        shutil.rmtree(RUN)
        return data

    watched = f"--seed {2**63} --evaluations 3 --checkpoint-seconds 0"
    assert weights(f"--seed {2**63}") == weights(watched) != weights("--seed 0")


@every_kind
def test_resuming_restores_the_network_the_optimiser_and_the_pool(line, monkeypatch, no_curves):
    def first_look(trainer, total):
        if not restored:
            if "--self-play" in line:
                runner = trainer.rollout.shards[0].learner.runner
                admitted = {handle.agent for handle in runner._handles.values()}
                assert len(trainer.pool.members) == 3
                assert admitted > {agent for _, agent in trainer.pool.members}
            restored.append(torch.utils._pytree.tree_leaves(trainer.state()))
            restored[0] = [leaf.clone() if torch.is_tensor(leaf) else leaf for leaf in restored[0]]
        return iterate(trainer, total)

    command(f"{line} --steps 640")
    saved = torch.utils._pytree.tree_leaves(read_state(RUN / "trainer.safetensors")["trainer"])
    kind = PolicyTrainer if "--self-play" in line else Trainer
    restored, iterate = [], kind.iterate
    monkeypatch.setattr(kind, "iterate", first_look)
    command(f"{line} --resume --steps 896")
    assert sum(map(torch.is_tensor, saved)) > 15
    for before, after in zip(saved, restored[0], strict=True):
        assert torch.equal(before, after) if torch.is_tensor(before) else before == after
    assert steps_logged() == list(range(128, 897, 128))
    starts = json.loads((RUN / "run.json").read_text())["starts"]
    assert [start["from_steps"] for start in starts] == [0, 640]
    assert "Trained for 896 steps" in command("train --out run --resume").stdout


def test_a_run_folder_of_format_1_resumes(no_curves):
    shutil.copytree(ROOT / "tests/samples/run-format-1", RUN)
    before = steps_saved()
    command(f"train --out run --resume --steps {before + 1} --evaluations 0")
    assert steps_logged()[-2] == before < steps_saved()
    played = json.loads(command("match spooky_stairs run random --json").stdout)
    assert played["agents"][0]["ci95"][0] > 0.85


@pytest.mark.parametrize("name", ["mmd", "pbs", "recurrent"])
def test_an_unfinished_run_of_version_0_2_plays_as_it_did_and_goes_on(name, no_curves):
    shutil.copytree(ROOT / "tests/samples/runs-of-0.2.0" / name, RUN)
    recorded = json.loads((ROOT / "tests/samples/runs-of-0.2.0/win_rates.json").read_text())
    game = gg.load("spooky_stairs", players=2, steps=6, secret_swaps=True)
    played = plain_match(game, [RUN, "random"], 400, 1)["agents"][0]["win_rate"]
    assert played == pytest.approx(recorded[name], abs=0.006)  # another BLAS may tip a draw
    before, state = steps_logged(), read_state(RUN / "trainer.safetensors")["trainer"]
    command("train --out run --resume")
    assert steps_logged()[: len(before)] == before
    assert state["steps"] == before[-1] < steps_saved() == 768
    after = read_state(RUN / "trainer.safetensors")["trainer"]
    # Adam's count of its steps shows that the optimiser went on, and did not start again.
    old, new = (float(each["optimizer_state"][0][1]["step"]) for each in (state, after))
    assert new == pytest.approx(old * 768 / state["steps"], rel=0.2)


def fail_at(monkeypatch, steps, failure):
    def iterate(trainer):
        if trainer.steps == steps:
            failure(trainer)
        return original(trainer)

    original = MaskablePPOTrainer.learn
    monkeypatch.setattr(MaskablePPOTrainer, "learn", iterate)


def test_ctrl_c_keeps_what_was_learnt_and_says_how_to_go_on(monkeypatch, no_curves):
    def interrupt(trainer):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        fail_at(patch, 256, interrupt)
        advice = command(f"{STAIRS} --steps 512", code=1).stdout
    assert steps_saved() == 256
    command(advice.partition("ghostgames ")[2])
    assert steps_saved() == 512


def test_divergence_is_named_and_spoils_no_checkpoint(monkeypatch, no_curves):
    fail_at(monkeypatch, 256, lambda trainer: trainer.network.action_net.bias.data.fill_(np.nan))
    assert "diverged" in command(f"{STAIRS} --checkpoint-seconds 0", code=1).stderr
    assert steps_saved() == read_state(RUN / "trainer.safetensors")["trainer"]["steps"] == 256


@pytest.mark.parametrize("writes", range(13))
def test_a_disk_that_fills_at_any_write_loses_only_the_last_steps(writes, monkeypatch, no_curves):
    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    line, left = f"{STAIRS} --steps 384 --checkpoint-seconds 0", iter(range(writes))
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fsync)
        assert "No space left" in command(line, code=1).stderr
    if writes >= 5:  # the record, a row, the state, and a checkpoint's two files
        assert steps_saved() == 128 * ((writes + 1) // 6)
    command(f"{line} --resume" if (RUN / "run.json").exists() else line)
    assert steps_logged() == [event.step for event in on_tensorboard("train/value_loss")]
    assert (steps_logged(), steps_saved()) == ([128, 256, 384], 384)


@pytest.mark.slow
def test_a_killed_run_resumes_and_a_live_one_is_left_alone(no_curves):
    line = f"{STAIRS} --steps 100000000 --checkpoint-seconds 0 --keep-checkpoints 2"
    arguments = [sys.executable, "-m", "ghostgames_experiments", *line.split()]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        try:
            while len(checkpoints_in_run(RUN)) < 2:
                assert process.poll() is None
                time.sleep(0.05)
            assert "another process" in command("train --out run --resume", code=1).stderr
        finally:
            process.kill()
    (RUN / ".trainer.safetensors.0123abcd.tmp").write_bytes(b"half")
    target = steps_saved() + 512
    command(f"train --out run --resume --steps {target}")
    assert steps_saved() == target
    assert len(list(RUN.glob("checkpoints/*.json"))) == 2
    assert not list(RUN.rglob("*.tmp"))


def test_another_run_or_a_folder_in_use_is_never_touched(no_curves):
    command(f"{STAIRS} --steps 1")
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("mine")
    before = contents(Path())
    for line, message in [
        (STAIRS, "already holds a run"),
        (f"{STAIRS} --out mine", "already in use"),
        (f"{STAIRS} --out mine/notes.txt", "already in use"),
        (f"{STAIRS} --out mine --resume", "there is no file run.json"),
        (f"{STAIRS} --resume --seed 5", "this run has seed=0, not 5"),
        (f"{STAIRS} --resume -s gamma=0.9", "this run has gamma=1.0, not 0.9"),
        (f"{STAIRS} --resume -o steps=9", "this run has steps=22, not 9"),
        ("train casper --out run --resume", "this run has game='spooky_stairs-v0'"),
        ("train --out run --resume --algorithm td", "this run has algorithm='ppo'"),
    ]:
        assert message in command(line, code=1).stderr
    assert contents(Path()) == before
    Path("taken").mkdir()
    with FileLock("taken/.lock"):
        assert "another process" in command(f"{STAIRS} --out taken", code=1).stderr


def test_a_run_keeps_its_own_copy_of_an_opponent_from_a_file(monkeypatch, no_curves):
    shutil.copytree(ROOT / "tests/samples/run-format-1", "rival")
    command(f"{STAIRS} --steps 1 --against rival")
    shutil.rmtree("rival")
    monkeypatch.chdir(RUN)
    assert "against rival" in command("train --out . --resume --steps 256").stderr


SAMPLES = ROOT / "tests/samples"


@pytest.mark.parametrize(
    ("line", "rival", "copy"),
    [
        (
            f"train casper {TINY} --algorithm ppo",
            "value:checkpoint=files/value.json,width=2",
            "0-checkpoint.json",
        ),
        (f"train casper {TINY} --algorithm ppo", "~/files/value.json:width=2", "0.json"),
        (STAIRS, "files/gru.zip:recall=perfect", "0.zip"),
    ],
)
def test_a_file_is_copied_whatever_settings_go_with_it(line, rival, copy, monkeypatch, no_curves):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    shutil.copytree(SAMPLES / "checkpoints-format-1", "files")
    shutil.copy(SAMPLES / "sb3-models/gru.zip", "files")
    out = Path("a,rate=1:b=2")
    command(f"{line} --out {out} --steps 1 --evaluations 0 --against {rival}")
    shutil.rmtree("files")
    command(f"train --out {out} --resume --steps 256")
    assert steps_saved(out) == 256
    (frozen,) = RunFolder(out).frozen(RunFolder(out).read_config()).values()
    assert copy in frozen
    assert frozen.endswith(("width=2", "recall=perfect"))


def test_from_python_a_path_may_start_at_home_and_a_folder_may_hold_litter(monkeypatch, no_curves):
    monkeypatch.setenv("HOME", str(home := Path("home").resolve()))
    shutil.copytree(SAMPLES / "run-format-1", home / "rival")
    (home / "x").mkdir()
    (home / "x/.DS_Store").touch()
    (home / "my.toml").write_text("steps = 1\nevaluations = 0\n[options]\nplayers = 2")
    keys = read_config("~/my.toml") | {"settings": {"tables": 4}, "against": Path("~/rival")}
    train("spooky_stairs", "~/x", **keys)
    assert (home / "x/opponents/0.json").exists()
    assert load("~/x:recall=perfect", gg.load("spooky_stairs", players=2)).recall == "perfect"
    assert not Path("~").exists()
    with pytest.raises(ValueError, match="save a model first"):
        train("spooky_stairs", "~/y", against=lambda observation, mask: mask.argmax(axis=1))


def test_fixed_words_are_taken_in_any_letter_case_on_resuming_too(no_curves):
    line = f"{STAIRS} --algorithm Recurrent -s cell=GRU -s optimizer=Adam --device CPU"
    command(f"{line} --steps 1 --evaluations 0")
    command(f"{line} --steps 256 --evaluations 0 --resume")
    config = json.loads((RUN / "run.json").read_text())["config"]
    assert (config["algorithm"], config["settings"]["cell"]) == ("recurrent", "gru")


def test_a_preset_overrides_a_config_file_and_cannot_change_a_resumed_run(no_curves):
    Path("my.toml").write_text("[options]\nsteps = 15")
    line = f"{STAIRS} --evaluations 0 --config my.toml -o preset=tiny -o disk_swap=false"
    command(f"{line} --steps 1")
    tiny = gg.load("spooky_stairs", preset="tiny", disk_swap=False)
    assert json.loads((RUN / "run.json").read_text())["config"]["options"] == tiny.options
    command(f"{line} --resume --steps 256")
    assert "this run has" in command("train --out run --resume -o preset=large", code=1).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o recall=[perfect,none]", "give recall as one word"),
        ("-s pool_size=3", "pool_size has no effect without self_play"),
        ("-s pool_every=5 --seeds 1", "pool_every has no effect without self_play"),
    ],
)
def test_what_a_run_would_not_heed_is_refused(flags, message, no_curves):
    assert message in command(f"{STAIRS} --steps 1 --evaluations 0 {flags}", code=1).stderr


def test_changes_to_a_run_that_is_over_get_a_warning(no_curves):
    command(f"{STAIRS} --steps 1 --evaluations 0")
    with pytest.warns(UserWarning, match="has already taken 128 steps"):
        command("train --out run --resume --evaluations 1 --evaluate-against greedy")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_a_network_too_large_for_ulimit_gets_the_usual_refusal():
    script = (
        "import resource, sys, psutil, ghostgames_experiments.training.run\n"
        "from ghostgames_experiments.cli import main\n"
        "limit = psutil.Process().memory_info().vms + 1_500_000_000\n"
        "resource.setrlimit(resource.RLIMIT_AS, (limit, limit))\n"
        "main('train casper --out run --algorithm ppo -s hidden=[4096,4096,4096,4096]'.split())"
    )
    (error,) = run_python("-c", script, check=False).stderr.splitlines()
    assert re.search(r"training a network of [\d,]+ weights would need about .* GB", error)


def test_resuming_a_finished_run_mends_its_last_checkpoint_and_evaluation(monkeypatch, no_curves):
    def interrupt(*arguments, **named):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("ghostgames_experiments.training.run.match", interrupt)
        command(f"{STAIRS} --steps 256 --evaluations 1", code=1)
    checkpoints_in_run(RUN)[-1].with_suffix(".safetensors").write_bytes(b"half")
    for _ in range(2):
        command("train --out run --resume")
        assert (steps_saved(), steps_logged()) == (256, [128, 256])
        assert logged()[-1]["win_rate/random"]


def test_a_kill_during_the_first_write_leaves_the_folder_free(no_curves):
    RUN.mkdir()
    (RUN / ".run.json.0123abcd.tmp").write_text("{")
    command(f"{STAIRS} --steps 1")


def replace_bytes(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda state, _: state.unlink(), "has checkpoints, but no trainer.safetensors"),
        (lambda state, _: state.write_bytes(state.read_bytes()[:-9]), "is damaged"),
        (lambda state, _: state.write_bytes(state.read_bytes()[:-4] + b"oops"), "checksum"),
        (lambda state, _: replace_bytes(state, b'"format":"1"', b'"format":"2"'), "has format 2"),
        (lambda _, record: replace_bytes(record, b'"format": 1', b'"format": 3'), "upgrade"),
        (lambda _, record: replace_bytes(record, b'"frames": 1', b'"frames": 2'), "its settings"),
        (lambda _, record: record.write_text("{"), "run.json is damaged"),
    ],
)
def test_a_damaged_run_says_why_it_cannot_resume_and_still_plays(damage, message):
    shutil.copytree(ROOT / "tests/samples/run-format-1", RUN)
    damage(RUN / "trainer.safetensors", RUN / "run.json")
    (error,) = command("train --out run --resume", code=1).stderr.splitlines()
    assert "cannot resume 'run'" in error
    assert message in error
    assert load(RUN, gg.load("spooky_stairs", players=2)).recall == "perfect"


CONFIG = """# größer
game = "spooky_stairs"
steps = 1
seed = 4
against = "user_agents:Picky:word=größer"
evaluations = 0
[options]
players = 3
steps = 9
[settings]
tables = 4
hidden = [8]
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_config_file_is_read_as_people_save_it_and_flags_override_it(
    encoding, newline, no_curves
):
    Path("my.toml").write_text(CONFIG, encoding=encoding, newline=newline)
    command("train --config my.toml --out run --seed 5 -o players=2 -s n_steps=2")
    config = json.loads((RUN / "run.json").read_text())["config"]
    assert (config["seed"], config["against"]) == (5, ["user_agents:Picky:word=größer"])
    assert (
        config["options"]
        == gg.load("spooky_stairs", players=2, steps=9, recall="rivals_only").options
    )
    assert [config["settings"][name] for name in ("tables", "n_steps", "hidden")] == [4, 2, [8]]


@pytest.mark.parametrize(
    ("flags", "text", "message"),
    [
        ("", "", "name a game"),
        ("casper", "stesp = 5", "Did you mean 'steps'?"),
        ("casper", "steps = ", "my.toml"),
        ("casper", "learning_rate = 0.1", "belongs under [settings]"),
        ("casper", "players = 2", "belongs under [options]"),
        ("casper", "[settings]\nseed = 2", "put it above [settings]"),
        ("casper", "options = 3", "options must be a table"),
        ("casper", "against = [1]", "against[0] must be some text"),
        ("casper --config none.toml", "", "there is no file none.toml"),
        ("casper", "[settings]\nsteps = 2", "put it above [settings]"),
        (
            "casper --algorithm ppo -s tables=16 -s n_steps=8 -s batch_size=127",
            "",
            "a last batch of one step",
        ),
        (
            f"spooky_stairs --algorithm ppo {TINY} --evaluations 0 -s learning_rate=1000",
            "",
            "diverged",
        ),
        ("casper --steps 0", "", "steps must be"),
        ("casper -o max_turns=0", "", "max_turns must be"),
        (
            "casper --algorithm dqn",
            "",
            "', not 'dqn'",
        ),
        ("casper -s learning_rat=1", "", "Did you mean 'learning_rate'?"),
        ("casper -s learning_rate=-1", "", "learning_rate must be"),
        (
            "casper --algorithm ppo -s cell=lstm",
            "",
            "cell is a setting of algorithm 'recurrent' or 'mmd', not 'ppo'",
        ),
        ("casper -s tables=1000000 -s n_steps=1000000", "", "GB of memory"),
        ("casper --algorithm recurrent -s aux_coef=1 -s cell=memoryless", "", "trains the memory"),
        ("spooky_stairs --algorithm td", "", "is for casper-v0"),
        ("casper --algorithm td --against random", "", "plays only itself"),
        ("casper --algorithm td -o sight=3", "", "without sight"),
        ("casper --against heurstic", "", "unknown agent 'heurstic'"),
        ("casper --evaluate-against greedy", "", "plays spooky_stairs-v0"),
        ("casper --device cuda:99", "", "torch cannot use the device 'cuda:99'"),
        ("casper --device gpu", "", "torch cannot use the device 'gpu'"),
        ("casper --out /dev/null/run", "", "Not a directory"),
        ("spooky_stairs --against user_agents:raising", "", "user_agents:raising"),
    ],
)
def test_a_run_that_cannot_start_gets_one_message_and_leaves_its_folder_free(flags, text, message):
    Path("my.toml").write_text(text)
    (error,) = command(f"train --out run --config my.toml {flags}", code=1).stderr.splitlines()
    assert message in error
    assert {file.name for file in RUN.glob("*")} <= {".lock"}


@pytest.mark.slow
def test_a_trained_best_response_comes_close_to_the_exact_one_from_below(no_curves):
    flags = (
        "-o steps=6 --steps 120000 -s tables=128 -s n_steps=8 -s batch_size=512 -s memory_size=8"
    )
    result = json.loads(
        command(
            f"exploit random --game spooky_stairs {flags} -o recall=perfect --responder ppo --json"
        ).stdout
    )
    assert result["exact"] - 0.03 < result["lower_bound"] <= result["exact"]
    assert result["lower_bound"] < result["gain"] == pytest.approx(result["win_rate"] - 0.5)
    assert result["budget"]["steps"] == 120_832
    sample = json.loads((ROOT / "tests/samples/exploit-format-1.json").read_text())
    assert sample.keys() <= result.keys()


def test_a_truncated_game_is_no_gain_and_no_loss(no_curves):
    printed = command("exploit greedy -o max_turns=6 --steps 1 --games 100 -s tables=4").stdout
    assert "of which 100 were truncated" in printed
    assert "Gain: +0.0 points" in printed


@pytest.mark.slow
def test_exploit_finds_the_agents_game_and_does_not_change_its_view(no_curves):
    tiny = "--steps 1 --games 100 -s tables=4"
    assert "secret_swaps=True" in command(f"exploit credulous {tiny} --out run").stdout
    assert "secret_swaps=True" in command(f"exploit run {tiny}").stdout
    assert "of ppo" in command(f"exploit runner {tiny} --responder ppo").stdout
    command(f"exploit helpers:first_legal --game spooky_stairs {tiny} --out plain")
    game = gg.load("spooky_stairs", players=2)
    assert (load(RUN, game).recall, load("plain", game).recall) == ("perfect", "none")


def weights_of(folder):
    return checkpoints_in_run(Path(folder))[-1].with_suffix(".safetensors").read_bytes()


@pytest.mark.slow
def test_seeds_train_as_single_runs_would_and_resume_together(no_curves):
    printed = command(f"{STAIRS} --steps 256 --seeds 3,10 --jobs 2").stdout
    command(f"{STAIRS} --steps 256 --seed 10 --out alone")
    assert weights_of("run/seed-10") == weights_of("alone") != weights_of("run/seed-3")
    rates = [float(logged(RUN / f"seed-{seed}")[-1]["win_rate/random"]) for seed in (3, 10)]
    assert re.search(rf"mean, 95% over seeds +{np.mean(rates):.1%}", printed)
    assert "already holds runs" in command(f"{STAIRS} --seeds 3,10", code=1).stderr
    assert "its seeds are [3, 10]" in command(f"{STAIRS} --seeds 3 --resume", code=1).stderr
    command(f"{STAIRS} --steps 256 --seeds 3,10 --resume")
    command("train --out run --resume --steps 384")
    assert [steps_saved(RUN / f"seed-{seed}") for seed in (3, 10)] == [384, 384]


@pytest.mark.slow
def test_a_run_can_start_from_the_network_of_another(no_curves):
    def weights(folder):
        with opening(folder) as checkpoint:
            return checkpoint.weights["actions.weight"]

    command(f"{STAIRS} --steps 128 -o steps=5")
    RUN.rename("first")
    second = f"{STAIRS} --steps 128 --seed 1 -s learning_rate=0 --start-from"
    assert "it is no run's folder" in " ".join(command(f"{second} none", code=1).stderr.split())
    assert "size mismatch" in " ".join(command(f"{second} first -s frames=2", 1).stderr.split())
    command(f"{second} first")
    assert np.array_equal(weights(RUN), weights("first"))
    shutil.rmtree("first")
    command("train --resume --out run --steps 256")

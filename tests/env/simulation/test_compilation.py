"""The compiled code's cache, its bounds checks, and how often it compiles."""

import gc
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core.errors import TypingError

import ghostgames_env as gg
from ghostgames_env.simulation import kernels
from ghostgames_env.simulation.jit.compiler import compiled, kernel
from ghostgames_env.simulation.jit.digest import code_digest
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.table_step import table_step
from ghostgames_env.simulation.table_work import draw_action, table_work
from ghostgames_experiments import match
from helpers import ROOT, every_game, run_python


@compiled
def element(values, index):
    return values[index]


def read_past_the_end(values):
    return element(values, len(values))


@pytest.mark.boundscheck
@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="the canary of that run")
def test_bounds_are_checked_when_asked():
    with pytest.raises(IndexError):
        kernel(read_past_the_end)(np.zeros(8)[:4])


WIN_AT_ONCE = (
    "import ghostgames_env as gg\n"
    "game = gg.load('spooky_stairs', players=2, first_player=0, steps=3)\n"
    "state = game.new_state()\n"
    "for number in (0, 3, 0): state.apply(number)\n"
    "from ghostgames_env.simulation.simulator import simulator_of\n"
    "hits = simulator_of(game).kernels.apply_number.stats.cache_hits\n"
    "print(state.returns()[0], sum(hits.values()))"
)


@pytest.fixture
def install(tmp_path):
    """A copy of the games that nothing has been compiled for."""
    package = tmp_path / "ghostgames_env"
    shutil.copytree(ROOT / "ghostgames_env", package, ignore=lambda *_: ["__pycache__"])
    return package


def play_in(install, **variables):
    done = run_python("-c", WIN_AT_ONCE, cwd=install.parent, env=os.environ | variables)
    return *done.stdout.split(), done.stderr.count("is compiling")


@pytest.mark.slow
def test_processes_compile_at_once_and_only_damage_or_an_edit_to_a_callee_does_so_again(install):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(play_in, [install] * 2)) == [("1.0", "0", 1)] * 2
    assert play_in(install) == ("1.0", "1", 0)
    callee = install / "simulation/state_struct.py"
    rules = install / "games/spooky_stairs/rules.py"
    rules.write_bytes(b"# A comment.\n" + rules.read_bytes().replace(b"\n", b"\r\n"))
    callee.write_text(callee.read_text().replace("How many seats", "Just how many seats"))
    (install / "games/casper/rules.py").write_text(
        (install / "games/casper/rules.py").read_text().replace("(4, 2, 1)", "(4, 2, 0)")
    )
    (install / ".#game.py").symlink_to("nowhere")
    assert play_in(install) == ("1.0", "1", 0)
    (cached,) = install.rglob("*.nbc")
    for damaged in (b"", cached.read_bytes()[:-9] + bytes(9)):
        cached.write_bytes(damaged)
        assert play_in(install) == ("1.0", "0", 1)
    assert play_in(install) == ("1.0", "1", 0)
    callee.write_text(callee.read_text().replace("1.0 if seat == winner", "77.0 if seat == winner"))
    assert play_in(install) == ("77.0", "0", 1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it sets the user's cache folder as on Linux")
def test_a_read_only_install_caches_in_the_users_folder_or_does_without(install, tmp_path):
    # A file in its place stops even root from making a cache folder.
    for folder in [install, *(path for path in install.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    writable = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert [play_in(install, **writable)[:2] for _ in range(2)] == [("1.0", "0"), ("1.0", "1")]
    assert play_in(install, XDG_CACHE_HOME=str(install / "__pycache__")) == ("1.0", "0", 1)


@pytest.mark.slow
def test_games_compiled_in_separate_processes_load_together(tmp_path):
    code = (
        "import sys, ghostgames_env as gg\n"
        "for name in sys.argv[1:]: print(gg.load(name).playouts(50).decisions.sum())"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    apart = [run_python("-c", code, name, env=env).stdout for name in ("casper", "spooky_stairs")]
    assert run_python("-c", code, "casper", "spooky_stairs", env=env).stdout == "".join(apart)


@every_game
def test_each_kernel_compiles_once_whatever_the_options_and_input_types(name):
    for players, as_given in enumerate(
        [list, lambda a: a.astype(np.uint8), lambda a: np.broadcast_to(a.repeat(2)[::2], a.shape)],
        2,
    ):
        game = gg.load(name, players=players, max_turns=np.int16(30))
        game.playouts(np.int32(3), seed=2**63 + players)
        batch = game.batch(players)
        batch.reset(positions=[game.new_state().position()] * players)
        batch = pickle.loads(pickle.dumps(batch))
        for _ in range(40):
            batch.step(as_given(batch.random_actions()))
        batch.observe(as_given(np.arange(players))), batch.truth()
        state = pickle.loads(pickle.dumps(game.new_state()))
        state.apply(np.int8(1))
        state.observation(np.uint8(1))
        match(game, ["random"] * players, games=players, luck=False)
    shared = (
        kernels.deal,
        kernels.first_illegal,
        kernels.keep_agents_turns,
        kernels.looped(draw_action),
    )
    assert all(
        len({str(types) for types in loop.signatures}) == len(loop.signatures) for loop in shared
    )
    ruleset = simulator_of(game).ruleset
    work, loops = table_work(ruleset), dict(vars(simulator_of(game).kernels))
    for each in (table_step(ruleset, None), work.view, work.view_of_all, work.view_truth):
        loops[each.__name__] = kernels.looped(each)
    counts = {key: len(loop.signatures) for key, loop in loops.items()}
    assert counts == dict.fromkeys(counts, 1)


def test_importing_the_games_brings_in_no_agents_torch_or_display():
    code = "import sys, ghostgames_env as gg; gg.casper_v0, gg.sb3; print(*sys.modules)"
    modules = {name.partition(".")[0] for name in run_python("-c", code).stdout.split()}
    assert "numba" in modules
    assert not modules & {"torch", "pygame", "matplotlib", "PIL", "flask", "ghostgames_agents"}


SOURCE = """
import numpy as np
from types import ModuleType
from typing import NamedTuple

class Pair(NamedTuple):
    one: int
    other: int

LIMIT, TABLE, library = 3, np.array([1, 2]), ModuleType("library")
library.SIZE, library.UNUSED = 4, 5

def helper(x, by=1):
    return round(x + by, ndigits=2) + TABLE[0] + library.SIZE + Pair(1, 2).one

def enclosing(step):
    def entry(x):
        return helper(x) if x < LIMIT else step
    return entry

def bystander():
    return 6

entry = enclosing(7)
"""


def digest_after(old, new):
    assert old in SOURCE
    exec(SOURCE.replace(old, new), scope := {"__name__": "edited"})
    return code_digest(scope["entry"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 3,", "= 4,"),
        ("[1, 2]", "[1, 3]"),
        ("[1, 2]", "[1.0, 2.0]"),
        ("= 4, 5", "= 8, 5"),
        ("by=1", "by=2"),
        ("x + by", "x - by"),
        ("ndigits=2", "number=2"),
        ("x < LIMIT", "x <= LIMIT"),
        ("enclosing(7)", "enclosing(8)"),
        ("one: int\n    other: int", "other: int\n    one: int"),
    ],
)
def test_whatever_a_kernel_reaches_is_in_its_digest(old, new):
    assert digest_after(old, new) != digest_after("", "")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return 6", "return 9"),
        ("= 4, 5", "= 4, 9"),
        ("by=1):", 'by=1):\n    """A docstring."""\n\n    # A comment.'),
    ],
)
def test_nothing_else_is(old, new):
    assert digest_after(old, new) == digest_after("", "")


def test_a_cache_that_fills_up_is_no_error(monkeypatch):
    def full(path, data):
        raise OSError("No space left on device")

    monkeypatch.setattr("ghostgames_env.simulation.jit.cache.write_atomically", full)
    assert kernel(lambda number: number + 1)(1) == 2


PLAIN_PYTHON = """
import hashlib, warnings
import ghostgames_env as gg
from ghostgames_experiments import match

warnings.simplefilter("error")
secrets = {"secret_swaps": True, "disk_swap": True, "play_on": True, "recall": "perfect"}
games = [("spooky_stairs", secrets), ("spooky_stairs", {"steps": 100}), ("casper", {"sight": 6})]
for name, options in games:
    game = gg.load(name, **options)
    print(game.playouts(2, seed=2**63).decisions)
    batch, digest = game.batch(2), hashlib.sha256()
    batch.reset()
    for _ in range(150):
        step = batch.step(batch.random_actions())
        digest.update(step.observation.round(5).tobytes() + step.action_mask.tobytes())
    print(digest.hexdigest())
for name, options, agents in [
    ("spooky_stairs", {"steps": 4}, ["optimal", "greedy"]),
    ("casper", {"sight": 4, "max_turns": 40}, ["tracker", "value"]),
]:
    game = gg.load(name, players=2, **options)
    match(game, agents, games=2, luck=False, record=[0], out=name)
    print(gg.GameRecord.load(name + "/game-0.json").history)
"""


@pytest.mark.slow
def test_without_the_compiler_the_rules_and_the_agents_play_the_same_games(tmp_path):
    def printed(setting):
        (tmp_path / setting).mkdir()
        env = os.environ | {"NUMBA_DISABLE_JIT": setting, "GHOSTGAMES_CACHE": setting}
        return run_python("-c", PLAIN_PYTHON, cwd=tmp_path / setting, env=env).stdout

    assert printed("1") == printed("0")


@compiled
def shifted(number, by=3, times=1):
    return (number << by) * times


def test_a_call_takes_defaults_and_keywords_and_widens_small_integers():
    def calls(small):
        return shifted(small[0]), shifted(small[0], times=-1), shifted(by=40, number=small[0])

    assert kernel(calls)(np.array([200], np.uint8)) == (1600, -1600, 200 << 40)


def test_a_mistake_in_a_callee_is_named():
    @compiled
    def misspelt(values):
        return values.lenght

    with pytest.raises(TypingError, match="Unknown attribute 'lenght'"):
        kernel(lambda values: misspelt(values))(np.zeros(1))
    with pytest.raises(TypingError, match="missing a required argument: 'index'"):
        kernel(lambda values: element(values))(np.zeros(1))
    assert gc.isenabled()


def test_a_struct_is_copied_to_one_element_or_to_many():
    def copy(grid):
        grid[0, -1] = grid[0, 0]
        grid[1] = grid[0, 1]
        grid[0, 0] = grid[0, 0]

    grid = np.zeros((2, 3), [("small", np.int8), ("large", np.int64)])
    grid[0, :2] = [(1, 2), (3, 4)]
    kernel(copy)(grid)
    assert grid.tolist() == [[(1, 2), (3, 4), (1, 2)], [(3, 4)] * 3]


@every_game
def test_all_loads_of_a_game_share_one_dtype_so_that_calling_a_kernel_stays_quick(name):
    one, other = (simulator_of(gg.load(name)).blank.dtype for _ in range(2))
    assert one is other

import re

import ghostgames_env as gg
from ecosystem_helpers import Referee, every_setting, example
from helpers import ROOT, run_python


@every_setting
def test_collected_games_are_the_engines_from_every_seat(name, options):
    collecting = example("collect_tianshou.py")
    buffer = collecting["collect"](gg.load(name, **options), games=12, seed=7)
    for table, part in enumerate(buffer.buffers):
        referee = Referee(name, options, seed=7 + table)
        referee.step = referee.batch.reset()  # seeding the wrapper deals a game of its own
        for step in part[: len(part)]:
            seat = int(step.obs.agent_id.removeprefix("player_"))
            referee.check_view(seat, step.obs.obs, step.obs.mask)
            referee.check_result(step.act, step.rew, step.terminated, step.truncated)
    games = list(collecting["whole_games"](buffer))
    assert len(games) == 12
    assert any(game.truncated[-1] for game in games) == ("max_turns" in options)


def test_the_example_prints_whole_games_of_both():
    printed = run_python(ROOT / "examples/collect_tianshou.py").stdout
    games = re.findall(r"(\w+): \d+ decisions, returns \[(.*)\]", printed)
    assert [name for name, _ in games] == ["spooky_stairs"] * 4 + ["casper"] * 4
    assert all(sorted(map(float, paid.split())) == [-0.5, -0.5, 1] for _, paid in games)

import json
import re
from pathlib import Path

import pytest

import ghostgames_env as gg
from ghostgames_experiments import tournament
from helpers import command
from spooky_helpers import stairs

CONFIG = """\
game = "spooky_stairs"
games = 20

[agents]
"Zoë" = "greedy"
"幽霊" = "random"

[options]
steps = 4
"""


@pytest.mark.parametrize("saved", [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n")])
def test_a_config_as_people_save_it_gives_the_same_as_python(saved):
    Path("größe.toml").write_bytes(saved.encode())
    printed = json.loads(command("tournament --config größe.toml --seed 4 --json").stdout)
    assert printed == tournament(stairs(2, steps=4), {"Zoë": "greedy", "幽霊": "random"}, 20, 4)
    table = command("tournament --config größe.toml --seed 4").stdout
    assert re.search(rf"Zoë .* {printed['payoff'][0][1]['win_rate']:.1%} ", table)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (CONFIG.replace("games", "gmaes"), "'gmaes'. Did you mean 'games'?"),
        (CONFIG.replace("steps", "stesp"), "'stesp'. Did you mean 'steps'?"),
        (CONFIG.replace("games", "players"), "players belongs under [options]"),
        (CONFIG + "seed = 1", "put it above [options]"),
        (CONFIG.replace('"Zoë"', "seed"), "put it above [agents]"),
        (CONFIG.replace('"Zoë"', "v1.5"), "put a name with a dot in quotes"),
        (CONFIG.replace("20", '"twenty"'), "games must be a whole number"),
        (CONFIG + "#" * 1_000_000, "larger than the limit of 1,000,000 bytes"),
    ],
    ids=range(8),
)
def test_a_mistake_in_a_config_is_named(config, message):
    Path("t.toml").write_text(config, encoding="utf-8")
    assert message in command("tournament --config t.toml", code=1).stderr


def test_a_preset_given_as_a_flag_wins_over_the_configs_options():
    Path("t.toml").write_text(CONFIG.replace("greedy", "random"), encoding="utf-8")
    printed = command("tournament --config t.toml -o preset=tiny --json").stdout
    assert json.loads(printed)["options"] == gg.load("spooky_stairs", preset="tiny").options


def test_fixed_words_may_be_in_any_letter_case():
    config = CONFIG + 'recall = "PERFECT"'
    Path("t.toml").write_text(config, encoding="utf-8")
    result = json.loads(command("tournament --config t.toml --json").stdout)
    assert result["options"]["recall"] == "perfect"


def test_a_config_may_shout_a_name_and_quote_a_number():
    results = []
    for name, quote in (("greedy", ""), ("GREEDY", '"')):
        lines = ['game = "spooky_stairs"', "games = Q20Q", "luck = QfalseQ", "[options]"]
        lines += ["players = Q2Q", "[agents]", f'mine = "{name}"', 'other = "random"']
        Path("t.toml").write_text("\n".join(lines).replace("Q", quote))
        results.append(
            json.loads(command(f"tournament --config t.toml --out {len(quote)} --json").stdout)
        )
    assert results[0]["standings"] == results[1]["standings"]

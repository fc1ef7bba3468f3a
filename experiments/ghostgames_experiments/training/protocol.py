"""The published config for each part of a suite, and what a run did beyond it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ghostgames_agents.networks.checkpoint import help_in

_FOLDER = Path(__file__).with_name("protocols")
PROTOCOLS = {f"{path.parent.name}/{path.stem}": path for path in sorted(_FOLDER.glob("*/*.toml"))}


def beyond_protocol(part: str, config: Mapping[str, Any]) -> list[str]:
    """The kinds of help. The network and the algorithm's settings are the user's to choose."""
    protocol = tomllib.loads(PROTOCOLS[part].read_text(encoding="utf-8"))
    plays_itself = config.get("self_play") or config["algorithm"] in ("mmd", "pbs")
    has = {
        "other_stages": _ladder(config) not in ([], _ladder(protocol)),
        "other_opponents": plays_itself or set(config.get("against", ())) - {"random"},
        "more_steps": config["steps"] > protocol["steps"],
    }
    kinds = [kind for kind in help_in(config) if kind != "stages"]
    return kinds + [kind for kind, is_used in has.items() if is_used]


def _ladder(config: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"share": 1, **stage, "settings": {}} for stage in config.get("stages", ())]

"""Agents for the games of `ghostgames_env`. `load` builds any of them by name."""

from ghostgames_env.core.agent_loading import load_agent as load

__all__ = ["load"]

"""Agents: their protocol, loading them, and letting them play."""

"""Agents for Spooky Stairs, its solver and its belief tracker."""

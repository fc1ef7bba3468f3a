"""Agents for Casper."""

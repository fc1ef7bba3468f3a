"""Instruments for memory, bluffing and sight. docs/memory.md and docs/bluffing.md define them."""

"""The games as other libraries expect them. Adapters hold no rules."""

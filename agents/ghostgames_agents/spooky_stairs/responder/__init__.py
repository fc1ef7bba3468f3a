"""A learnt response to a known agent under `secret_swaps`, where the tree is too large to walk."""

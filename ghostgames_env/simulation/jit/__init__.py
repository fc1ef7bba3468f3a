"""How code is compiled, and what compiled code needs beyond Numba."""

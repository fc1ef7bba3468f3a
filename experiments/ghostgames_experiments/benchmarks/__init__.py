"""The standard suites and their leaderboard."""

"""Settings that `--help` shows, kept where nothing heavy is imported."""

SHORTEST_BOUT_S = 0.3
LONGEST_GAP_S = 0.6

"""The soak: mixed jobs from eight clients for a long time, while the daemon is killed at random."""

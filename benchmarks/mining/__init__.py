"""Making tasks from a git history. Start reading at `miner`."""

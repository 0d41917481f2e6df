"""Setting up the coding agents that host Engrain: their servers and their hooks."""

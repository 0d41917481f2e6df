"""Summaries, concepts and relations that a model writes for a checkout's files."""

"""The table of operations that every interface presents."""

"""Thin views of the table of operations."""

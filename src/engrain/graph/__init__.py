"""Edges, gathering and spreading activation, shared by memory and code."""

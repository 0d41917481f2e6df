"""The daemon of a checkout, and its clients.

A client is on the path of every command, so `address` and `client` import next to nothing.
"""

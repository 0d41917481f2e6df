"""The event log: one protocol and its back ends."""

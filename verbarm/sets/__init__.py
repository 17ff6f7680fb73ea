"""Scenario sets: generating them, reading them, and keeping their labels."""

"""Whole sentences: obeying them, learning new verbs from them, and saying what happened."""

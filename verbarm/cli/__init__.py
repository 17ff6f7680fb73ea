"""The command line: a thin layer over the public functions, which each command imports as it runs."""

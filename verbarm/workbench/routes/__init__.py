"""The HTTP routes. Each unpacks a request and calls one plain function."""

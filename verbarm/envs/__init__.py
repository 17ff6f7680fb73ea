"""Gymnasium environments. Importing `verbarm` registers them."""

"""The algorithms of Bailey (1997) as its text gives them. Each routine has the name of its pseudo-code."""

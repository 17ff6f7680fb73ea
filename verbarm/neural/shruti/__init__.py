"""SHRUTI, the reflexive reasoner of Shastri et al. (1999), §2. Start with `reasoner.py`."""

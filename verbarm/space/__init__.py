"""What the spatial model learns from: generated movies, their labeller, and views of the arm's world."""

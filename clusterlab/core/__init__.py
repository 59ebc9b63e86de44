"""What every method shares: steps and their renderer, distances, the merge tree and input checks."""

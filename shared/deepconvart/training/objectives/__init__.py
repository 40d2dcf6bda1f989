"""Each network's training data and losses."""

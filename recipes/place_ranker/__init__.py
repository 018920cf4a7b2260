"""The recipe for the ranker that chooses among places of one name."""

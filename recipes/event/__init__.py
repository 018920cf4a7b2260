"""The teacher that marks EVENT words in all three languages, and what it learns from."""

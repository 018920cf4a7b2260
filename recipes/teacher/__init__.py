"""A large transformer learns from the gold and labels raw text, from which the shipped taggers learn."""

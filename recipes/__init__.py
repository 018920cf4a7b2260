"""Seeded recipes that rebuild the shipped models: python -m recipes.NAME CORPORA."""

"""Tokens, languages and tables of words."""

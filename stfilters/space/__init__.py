"""Marking places and facilities."""

"""Grounding: from place names and points to gazetteer entries."""

"""Marking places and facilities: `stage` runs the CRF, and `rules` corrects it and looks inside hashtags."""

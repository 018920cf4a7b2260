"""Measurements of accuracy (`make eval`) and speed (`make bench`)."""

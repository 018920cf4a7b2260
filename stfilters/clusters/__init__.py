"""Brown clusters.

`bigrams` counts a text, `training` clusters its words, `paths` is the file format, and `stage` adds paths to records.
"""

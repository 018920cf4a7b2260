"""The one CRF layer behind times, places and event slots.

- `lexicon` is what a model knows of words, `features` what it sees of a token, and `tags` how spans are spelt for it.
- `training` makes a `model`, and `custom` does so from a user's records with the shipped lexicons.
- `tagger` finds spans with it.
"""

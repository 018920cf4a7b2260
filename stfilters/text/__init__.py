"""Tokens, languages and tables of words.

- `stage` is the `tokenize` stage, which uses `language` to identify a post's language and `tokens` to split it.
- `latin` tells and reads a language that is typed in Latin letters, and `token_forms` shows later stages that reading.
- `forms` gives the forms under which a token is looked up, and `word_table` the stored tables that hold them.
- `word_types` numbers the words of a stream, so that each is looked up once.
- `nicknames` reads the packs' own names for places, and finds them in a text.
- `headings` reads the headings and units of people's tables.
"""

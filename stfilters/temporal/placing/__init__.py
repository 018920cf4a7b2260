"""Placing: from expressions to TIMEX3 values and intervals in UTC.

periods     days, weeks, seasons and holidays, and their values
anchoring   the period that one expression means, counted from a given day
timeline    which day each expression of a text is counted from
narrative   which year a history means, where it names none
normaliser  the finished spans, given the author's zone and minute of writing
"""

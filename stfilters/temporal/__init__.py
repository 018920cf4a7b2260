"""Time expressions and events: where they stand in a text, and which moment they mean.

Reading   words become atoms (pieces, vocabulary, numerals), and atoms expressions (grammar, draft, phrases).
Finding   what can be read (runs, candidates, grades) is put to a CRF (extents).
Context   an expression takes what it lacks from its neighbours and its sentence (mentions, ranges, tense).
Placing   it becomes a period of the author's calendar (timeline, stories, anchoring, periods, time_of_day, values),
          and then an interval in UTC (normaliser, zones).

No module knows a language: the words are in lang/xx/.
"""

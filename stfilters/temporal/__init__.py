"""Time expressions and events: where they stand in a text, and which moment they mean.

reading/  words become atoms, and rules for dates, times of day and durations make expressions of those
finding   what can be read is put to a CRF, which decides on the spans
context   an expression takes what it lacks from its neighbours and its sentence
placing/  it becomes a period of the author's calendar, and then an interval in UTC

The four phases hand on an `expression`, and share the time `zones`. `stage` runs them, and marks the events.
No module knows a language: the words are in lang/xx/.
"""

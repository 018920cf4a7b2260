"""Time expressions and events: where they stand in a text, and which moment they mean.

A phrase becomes atoms (vocabulary), atoms become expressions (grammar), and an expression becomes a period of the
author's calendar (anchoring) and then an interval in UTC (zones). Only the first step knows any language.
"""

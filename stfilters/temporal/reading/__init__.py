"""Reading: from the words of a phrase to the expressions that it holds.

vocabulary                      words and numerals become atoms
senses                          an atom's neighbours settle what it means
grammar                         what a rule is: it turns a few atoms into fields of an expression
dates, times_of_day, durations  the rules
parser                          runs the rules, and gathers their fields into expressions
"""

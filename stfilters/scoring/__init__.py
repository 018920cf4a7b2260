"""Compare predictions with gold.

scorers      `score`, which picks one of the next four by what the gold holds, and the table of its result
spans        spans, strictly, by overlap and by value
places       grounded places
alignments   word links
templates    filled templates, strictly and leniently
similarity   how near one slot's value is to another
measures     what they share: F1, the pairing of records, and the bootstrap
"""

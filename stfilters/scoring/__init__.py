"""Compare predictions with gold.

scorers      `score`, which picks one of the next six by what the gold holds, and the table of its result
spans        spans, strictly, by overlap and by value
places       grounded places
alignments   word links
templates    filled templates, strictly and leniently
incidents    the templates of a raw stream: found, tolls and sound
posts        each post's incident, by B-cubed, and whether it reports one
similarity   how near one slot's value is to another
measures     what they share: F1, the pairing of records, and the bootstrap
"""

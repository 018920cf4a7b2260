"""Input and output, written once for all filters.

    sources -> formats -> processor (documents -> platforms -> posts -> the pipeline) -> output

`run` drives that chain, through `workers` when there are several jobs.
"""

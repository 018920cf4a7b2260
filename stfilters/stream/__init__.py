"""Input and output, written once for all filters.

    sources       a file or standard input -> blocks of bytes
    formats       blocks -> chunks of JSON documents, through `sniffing`, and `lines`, `arrays` or `tables`
    processor     a chunk -> finished records, through
      documents     a document -> an object
      platforms     a platform's object -> flat posts
      posts         a flat post -> a record, with `columns`, `fields`, `namesakes` and `checks`
      the pipeline, or `rejection` for what failed
    output        records -> standard output or a file

`run` drives that chain, through `workers` when there are several jobs, and reports to `console` and `stats`.
`files` reads side files, such as gold data, with the same parts.
"""

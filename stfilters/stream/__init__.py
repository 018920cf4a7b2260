"""Input and output, written once for all filters.

    sources       a file or standard input -> blocks of bytes -> chunks of lines
    readers       any format -> chunks of JSON documents, through `documents`, `tables`, `workbooks` or `parquet`
    processor     a chunk -> finished records, through
      documents     a document -> an object; or `unread`, which leaves an earlier filter's `raw` as bytes
      platforms     a platform's object -> flat posts
      posts         a flat post -> a record, with `columns` for the fields' names and `fields` for their values
      the pipeline, or an error record for what failed
    sifting       the same for `select`, which passes on the bytes that it read
    output        records -> standard output or a file

`run` drives that chain by the `options`, through `workers` when there are several jobs, and reports to `console`.
`machine` says how many jobs there are by default.
With `--resume`, `bookmarks` gives only the new chunks, and `resume` commits the output with them.
`signals` makes a run tidy up when it is stopped. `readers` also reads side files, such as gold data.
"""

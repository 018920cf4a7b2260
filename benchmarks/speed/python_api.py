"""The Python API as a filter over JSON lines, as a user would write it."""

import sys

import orjson

import stfilters

for record in stfilters.annotate_stream(map(orjson.loads, sys.stdin.buffer)):
    sys.stdout.buffer.write(orjson.dumps(record) + b"\n")

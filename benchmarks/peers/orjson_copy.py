"""The floor under any filter: JSON lines read and written with orjson, and nothing done to them."""

import sys

import orjson

sys.stdout.buffer.writelines(orjson.dumps(orjson.loads(line)) + b"\n" for line in sys.stdin.buffer)

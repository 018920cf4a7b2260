#!/usr/bin/env bash
# An invented dump in three languages becomes a table of incidents and a map, in the folder build/demo.
# It needs the stfilters commands on PATH, which `make demo` sees to.
set -euo pipefail

examples=$(cd "$(dirname "$0")" && pwd)
mkdir -p build/demo
cd build/demo
cp "$examples/stream.jsonl" dump.jsonl

step() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

# Prints these columns of a CSV file or of JSON lines, lined up.
show() {
    python3 -X utf8 - "$@" <<'PYTHON'
import csv, json, sys

path, *columns = sys.argv[1:]
with open(path, encoding="utf-8-sig", newline="") as file:
    records = csv.DictReader(file) if path.endswith(".csv") else map(json.loads, file)
    rows = [columns, *([record[column] or "-" for column in columns] for record in records)]
widths = [max(map(len, column)) for column in zip(*rows)]
print()
for row in rows:
    print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
PYTHON
}

echo "dump.jsonl holds these posts. They are invented."
show dump.jsonl lang text

step 'extract-event dump.jsonl -o incidents.csv'
show incidents.csv kind name date place post_count dead injured displaced
printf '\nA word such as "Dutzende" (dozens) gives a rough figure, and the table says so:\n'
show incidents.csv kind qualifiers | grep -v ' -$'

step 'extract-event dump.jsonl -o incidents.geojson'
step 'stfilters report dump.jsonl --title "Invented posts" -o report.html'

cat <<TEXT

The files are in $PWD:

  report.html        the map, with each incident's posts; open it in a browser
  incidents.csv      the table, with further columns
  incidents.geojson  the incidents for QGIS or a web map
TEXT

#!/usr/bin/env bash
# The whole job on an invented dump. It needs the stfilters commands on PATH, which `make demo` sees to.
set -euo pipefail

examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
cp "$examples"/{dump.jsonl,kb.jsonl,stream.jsonl} .

step() {
    printf '\n$ %s\n\n' "$1"
    eval "$1"
}

step 'tokenize dump.jsonl | brown-featurize | tag-time | tag-space | ground > annotated.jsonl'
stfilters convert --to terminal annotated.jsonl

step 'extract-event annotated.jsonl > events.jsonl'
stfilters convert --to terminal events.jsonl

step 'score --gold kb.jsonl --table events.jsonl'

step 'extract-event stream.jsonl > incidents.jsonl'
stfilters convert --to terminal incidents.jsonl

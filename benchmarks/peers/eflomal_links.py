"""eflomal on five-letter stems, as a filter from `text_tokens` and `translation_tokens` to links.

It trains on all the pairs, and answers for those with an `id`: the links of `both` directions, and those `grown` from
them by grow-diag-final-and.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import eflomal

NEIGHBOURS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]


def grown(forward, backward):
    links, rest = forward & backward, sorted(forward ^ backward)

    def free_ends(i, j):
        return all(a != i for a, _ in links) + all(b != j for _, b in links)

    def has_linked_neighbour(i, j):
        return any((i + a, j + b) in links for a, b in NEIGHBOURS)

    while link := next((link for link in rest if free_ends(*link) and has_linked_neighbour(*link)), None):
        links.add(link)
    for link in rest:
        if free_ends(*link) == 2:
            links.add(link)
    return links


def stems(tokens):
    return " ".join(token.lower()[:5] for token in tokens)


def read_links(path):
    return [{tuple(map(int, link.split("-"))) for link in line.split()} for line in path.read_text().splitlines()]


pairs = [json.loads(line) for line in sys.stdin.buffer]
sides = ([stems(pair[side]) for pair in pairs] for side in ("text_tokens", "translation_tokens"))
with TemporaryDirectory() as folder:
    paths = [Path(folder, name) for name in ("forward", "backward")]
    eflomal.Aligner().align(*sides, links_filename_fwd=str(paths[0]), links_filename_rev=str(paths[1]))
    for pair, forward, backward in zip(pairs, *map(read_links, paths), strict=True):
        if "id" in pair:
            answer = {"id": pair["id"], "both": sorted(forward & backward), "grown": sorted(grown(forward, backward))}
            print(json.dumps(answer))

"""eflomal on five-letter stems, as a filter from {"source": tokens, "target": tokens} to links.

It trains on all the pairs, and answers for those with an `id`: the links of `both` directions, and those `grown` from
them by grow-diag-final-and.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import eflomal

NEIGHBOURS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]


def joined(forward, backward):
    links, rest = forward & backward, sorted(forward ^ backward)

    def free_ends(i, j):
        return all(a != i for a, _ in links) + all(b != j for _, b in links)

    while grown := [(i, j) for i, j in rest if free_ends(i, j) and any((i + a, j + b) in links for a, b in NEIGHBOURS)]:
        links.add(grown[0])
    for link in rest:
        if free_ends(*link) == 2:
            links.add(link)
    return links


pairs = [json.loads(line) for line in sys.stdin.buffer]
sides = ([" ".join(token.lower()[:5] for token in pair[side]) for pair in pairs] for side in ("source", "target"))
with TemporaryDirectory() as folder:
    paths = [Path(folder, name) for name in ("forward", "backward")]
    eflomal.Aligner().align(*sides, links_filename_fwd=str(paths[0]), links_filename_rev=str(paths[1]))
    for pair, *lines in zip(pairs, *(path.read_text().splitlines() for path in paths), strict=True):
        if "id" in pair:
            forward, backward = ({tuple(map(int, link.split("-"))) for link in line.split()} for line in lines)
            print(
                json.dumps(
                    {"id": pair["id"], "both": sorted(forward & backward), "grown": sorted(joined(forward, backward))}
                )
            )

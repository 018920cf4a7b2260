"""Invented posts for the tests of grounding. Square brackets mark the spans that the stage is given."""

import re

from stfilters.places.stage import Grounder

GROUND = Grounder()


def post(marked, lang="en", label="LOCATION", **fields):
    text, spans = "", []
    for number, part in enumerate(re.split(r"[\[\]]", marked)):
        if number % 2:
            spans.append({"start": len(text), "end": len(text) + len(part), "text": part, "label": label})
        text += part
    return {"lang": lang, "text": text, "spans": spans, **fields}


def places(marked, lang="en", ground=GROUND, **fields):
    [record] = ground([post(marked, lang, **fields)])
    return [span["place"] for span in record["spans"]]


def described(marked, lang="en", ground=GROUND, **fields):
    found = places(marked, lang, ground, **fields)
    return [place and f"{place['name']}, {place['kind']}, {place['country']}" for place in found]


def location(marked, lang="en", ground=GROUND, **fields):
    return ground([post(marked, lang, **fields)])[0]["location"]

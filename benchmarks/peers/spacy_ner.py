"""A spaCy model as a filter over JSON lines, with everything but its entity recogniser left out."""

import argparse
import json
import sys

import spacy

UNUSED = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--batch", type=int, default=256, help="The default is the fastest. With 1, it answers each line.")
options = parser.parse_args()

nlp = spacy.load(options.model, exclude=UNUSED)
posts = ((post["text"], post) for post in map(json.loads, sys.stdin.buffer))
for doc, post in nlp.pipe(posts, as_tuples=True, batch_size=options.batch):
    post["spans"] = [{"start": ent.start_char, "end": ent.end_char, "label": ent.label_} for ent in doc.ents]
    print(json.dumps(post), flush=True)

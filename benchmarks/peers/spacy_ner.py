"""spaCy's en_core_web_sm as a filter over JSON lines, with everything but its entity recogniser left out."""

import json
import sys

import spacy

nlp = spacy.load("en_core_web_sm", exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"])
posts = ((post["text"], post) for post in map(json.loads, sys.stdin.buffer))
for doc, post in nlp.pipe(posts, as_tuples=True, batch_size=256):
    post["spans"] = [{"start": ent.start_char, "end": ent.end_char, "label": ent.label_} for ent in doc.ents]
    print(json.dumps(post))

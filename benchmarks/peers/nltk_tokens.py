"""NLTK's TweetTokenizer as a filter over JSON lines."""

import json
import sys

from nltk.tokenize import TweetTokenizer

tokenizer = TweetTokenizer()
for post in map(json.loads, sys.stdin.buffer):
    post["tokens"] = tokenizer.tokenize(post["text"])
    print(json.dumps(post))

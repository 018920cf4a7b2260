"""The teacher: XLM-RoBERTa, fine-tuned on the gold of all three languages, labels raw text for the CRFs to learn from.

It needs torch and transformers, and is sized for one CPU core. It is used only here, and is not shipped.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification, AutoTokenizer

from stfilters.records import Record
from stfilters.tagging.tags import OUTSIDE, encode
from stfilters.text.forms import EMAIL, URL, USER, placeholder

BASE = "FacebookAI/xlm-roberta-base"
LAYERS, FROZEN_LAYERS = 9, 3  # of 12
# People and organisations are learnt too, where a corpus has them: knowing a team helps to know a town.
LABELS = ["LOCATION", "SPATIAL_ENTITY", "PERSON", "OTHER"]
TAGS = [OUTSIDE, *(f"{part}-{label}" for label in LABELS for part in "BI")]
PIECES_IN_A_BATCH = 600
LONGEST = 160
RATE = 1e-4

_PLAIN = {URL: "http", USER: "@user", EMAIL: "mail"}
_OTHER_NAMES = {"PER": "PERSON", "person": "PERSON"} | dict.fromkeys(
    ["ORG", "OTH", "EVT", "PRO", "company", "product", "musicartist", "sportsteam", "movie", "tvshow", "other"], "OTHER"
)


class Teacher:
    def __init__(self, folder: Path | None = None) -> None:
        """The base model, or one that was saved in `folder`."""
        torch.manual_seed(0)
        self._pieces = AutoTokenizer.from_pretrained(BASE)
        self._model = AutoModelForTokenClassification.from_pretrained(
            folder or BASE,
            num_labels=len(TAGS),
            num_hidden_layers=LAYERS,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )

    def learn(self, records: Sequence[Record], folder: Path) -> None:
        """One pass. The loss is on the summed probability of all the tags that a token's gold allows."""
        model = self._model
        model.roberta.embeddings.requires_grad_(False)
        model.roberta.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        batches = list(self._batches(records))
        random.Random(0).shuffle(batches)
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(weights, RATE, fused=True)
        steps = len(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / (0.06 * steps), 1 - n / steps))
        for members, inputs, firsts in tqdm(batches, mininterval=30):
            with torch.autocast("cpu", torch.bfloat16):
                logits = model(**inputs).logits.float().log_softmax(-1)
            scores = torch.cat([row[first] for row, first in zip(logits, firsts, strict=True)])
            allowed = [_allowed(records[at])[: len(first)] for at, first in zip(members, firsts, strict=True)]
            loss = -scores.masked_fill(~torch.from_numpy(np.concatenate(allowed)), -1e4).logsumexp(-1).mean()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        model.to(torch.bfloat16).save_pretrained(folder)

    def probabilities(self, records: Sequence[Record]) -> list[np.ndarray]:
        """For each record, [tokens, TAGS]."""
        model = self._model.to(torch.bfloat16)
        found = [np.tile(np.eye(len(TAGS), dtype=np.float16)[0], (len(record["tokens"]), 1)) for record in records]
        with torch.inference_mode():
            for members, inputs, firsts in tqdm(list(self._batches(records)), mininterval=30):
                for at, row, first in zip(members, model(**inputs).logits.float().softmax(-1), firsts, strict=True):
                    found[at][: len(first)] = row[first].numpy()
        return found

    def _batches(self, records: Sequence[Record]) -> Iterator[tuple[list[int], Any, list[list[int]]]]:
        """Records of like length: their positions, the model's inputs, and the first piece of each token."""
        words = [[_PLAIN.get(form, form) for form in map(placeholder, record["tokens"])] for record in records]
        encoded = self._pieces(words, is_split_into_words=True, truncation=True, max_length=LONGEST)
        pieces = encoded["input_ids"]
        # Records of one length are scattered, so that a batch mixes corpora and languages.
        order = sorted(range(len(records)), key=lambda at: (len(pieces[at]), at * 7919 % 1009))
        while order:
            members = [order.pop() for _ in range(min(len(order), PIECES_IN_A_BATCH // len(pieces[order[-1]])))]
            inputs = self._pieces.pad({"input_ids": [pieces[at] for at in members]}, return_tensors="pt")
            owners = [encoded.word_ids(at)[1:-1] for at in members]
            yield members, inputs, [(np.searchsorted(o, range(o[-1] + 1 if o else 0)) + 1).tolist() for o in owners]


def _allowed(record: Record) -> np.ndarray:
    """[tokens, TAGS]. An `unsure` span may be either kind of place; no place may be any name that is not labelled."""
    others = [
        span | {"label": _OTHER_NAMES[span["label"]]}
        for span in record.get("other_spans", ())
        if span["label"] in _OTHER_NAMES
    ]
    places = encode(record, record["spans"], mark_ends=False)
    unsure = encode(record, [span for span in record["spans"] if span.get("unsure")], mark_ends=False)
    allowed = np.zeros((len(places), len(TAGS)), bool)
    for row, place, either, other in zip(allowed, places, unsure, encode(record, others, mark_ends=False), strict=True):
        if either != OUTSIDE:
            row[[TAGS.index(f"{either[0]}-{label}") for label in LABELS[:2]]] = True
        elif place != OUTSIDE or record.get("labels_all_names"):
            row[TAGS.index(other if place == OUTSIDE else place)] = True
        else:
            row[0] = row[5:] = True
    return allowed

"""Students of random weights for `--careful`, and invented posts of which some leave the CRF in doubt."""

import json
import string
from itertools import product

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from recipes.space.export import export
from stfilters.tagging.pieces import LONGEST_POST, TOKEN_TYPES
from stfilters.tagging.student import TAGS

# In another order than the product's, and with names that are no places.
STUDENT_TAGS = ["B-PERSON", *reversed(TAGS), "I-PERSON"]
WIDTH, INNER, LAYERS = 48, 80, 2
NAMES = ["Quorley", "Zandvale", "Brimmock", "Paris", "Jordan", "Reading", "Ashby Mill", "bristol", "Chelsea"]
FRAMES = ["Fire at {} tonight", "{} is under water", "Thinking of {}", "off to {} now", "Earthquake hits {}, 3 dead"]
POSTS = [
    {"id": str(number), "text": frame.format(name), "lang": "en", "created_at": "2024-03-01T10:00:00Z"}
    for number, (frame, name) in enumerate(product(FRAMES, NAMES))
]


def vocabulary():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *"абвгдеПШ", "▁in", "▁the"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def write_student(folder, always=None):
    """A student in `folder`, and its file in `folder`/models. One that `always` gives a tag is sure of it."""
    random, tokenizer = np.random.default_rng(0), vocabulary()
    sizes = {"word": tokenizer.get_vocab_size(), "position": LONGEST_POST, "token_type": TOKEN_TYPES}
    weights = {f"bert.embeddings.{kind}_embeddings.weight": random.normal(size=(n, WIDTH)) for kind, n in sizes.items()}
    dense, norms = {"classifier": (len(STUDENT_TAGS), WIDTH)}, ["bert.embeddings.LayerNorm"]
    for layer in (f"bert.encoder.layer.{number}" for number in range(LAYERS)):
        parts = ("self.query", "self.key", "self.value", "output.dense")
        dense |= {f"{layer}.attention.{part}": (WIDTH, WIDTH) for part in parts}
        dense |= {f"{layer}.intermediate.dense": (INNER, WIDTH), f"{layer}.output.dense": (WIDTH, INNER)}
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
    for name, shape in (dense | dict.fromkeys(norms, (WIDTH,))).items():
        weights[f"{name}.weight"] = random.normal(name in norms, WIDTH**-0.5, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.2, shape[0])
    if always:
        weights["classifier.bias"][STUDENT_TAGS.index(always)] = 20
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "layer_norm_eps": 1e-12,
        "vocab_size": sizes["word"],
        "max_position_embeddings": LONGEST_POST,
        "type_vocab_size": TOKEN_TYPES,
        "id2label": dict(enumerate(STUDENT_TAGS)),
    }
    (folder / "config.json").write_text(json.dumps(config))
    save_file({name: own.astype(np.float32) for name, own in weights.items()}, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "models").mkdir()
    export(folder, folder / "models" / "careful.stf")
    return folder

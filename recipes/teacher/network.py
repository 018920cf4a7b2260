"""Fine-tuning a transformer to tag tokens. It uses a GPU if there is one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModelForTokenClassification

from recipes.teacher.text import Text
from stfilters.tagging.pieces import END, LONGEST_POST, PADDING, START, TOKEN_TYPES

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP = 0.06  # of all steps
PIECES_TO_LABEL_AT_ONCE = 50_000 if DEVICE == "cuda" else 1_000
WIDTH_STEP = 8 if DEVICE == "cuda" else 1  # A GPU is quicker with few shapes, and a CPU with little padding.
ATTENTION = "sdpa" if DEVICE == "cuda" else "eager"  # On a CPU, the fused kernel adds half to a step's time.
CERTAIN = np.uint8(100)  # per cent

Model: TypeAlias = Any


class Schedule(NamedTuple):
    rate: float
    pieces_in_a_batch: int
    frozen_layers: int


def pretrained(base: str, tags: Sequence[str], pieces: Sequence[int] | None = None, **settings: Any) -> Model:
    """With our token types, only these word pieces if any are named, and no dropout, which is slow on a CPU."""
    torch.manual_seed(0)
    settings |= {"id2label": dict(enumerate(tags)), "attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
    model = opened(base, **settings)
    embeddings = model.base_model.embeddings
    for table, rows in ((embeddings.word_embeddings, pieces), (embeddings.token_type_embeddings, [0] * TOKEN_TYPES)):
        if rows:
            table.weight = torch.nn.Parameter(table.weight[list(rows)])
    model.config.update({"vocab_size": len(embeddings.word_embeddings.weight), "type_vocab_size": TOKEN_TYPES})
    return model


def opened(folder: Path | str, **settings: Any) -> Model:
    settings["attn_implementation"] = ATTENTION
    return AutoModelForTokenClassification.from_pretrained(folder, **settings).float().to(DEVICE)


class Batches:
    """A text's posts in batches of like length. What lies beyond `LONGEST_POST` is not read."""

    def __init__(self, text: Text) -> None:
        words, counts = _tensor(text.words), _tensor(text.piece_counts)
        of_token = counts[words]
        firsts = of_token.cumsum(0) - of_token
        tokens = torch.repeat_interleave(of_token)  # [pieces]
        within = torch.arange(len(tokens), device=DEVICE) - firsts[tokens]
        self._pieces = _tensor(text.pieces)[(counts.cumsum(0) - counts)[words[tokens]] + within]
        self._types = _tensor(text.token_types)[words[tokens]]
        self._tokens = torch.where(within == 0, tokens, -1)
        bounds = np.append(firsts.cpu().numpy(), len(tokens))[np.append(text.starts, len(words))]
        self._starts, self._lengths = bounds[:-1], np.minimum(np.diff(bounds), LONGEST_POST - 2)

    def planned(self, posts: np.ndarray, size: int) -> list[np.ndarray]:
        """The posts, in batches of about `size` pieces. Those of one length keep their order."""
        posts = posts[self._lengths[posts] > 0]
        posts = posts[np.argsort(self._lengths[posts], kind="stable")]
        batch = (self._lengths[posts] + 2).cumsum() // size
        return np.split(posts, np.flatnonzero(np.diff(batch)) + 1)

    def scores(self, model: Model, posts: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """[tokens, tags], and those tokens' numbers in the text."""
        width = -(-(self._lengths[posts].max() + 2) // WIDTH_STEP) * WIDTH_STEP
        columns, lengths = torch.arange(-1, width - 1, device=DEVICE), _tensor(self._lengths[posts])[:, None]
        inside = (columns >= 0) & (columns < lengths)
        at = torch.where(inside, _tensor(self._starts[posts])[:, None] + columns, 0)
        frame = torch.where(columns < 0, START, torch.where(columns == lengths, END, PADDING))
        with torch.autocast(DEVICE, torch.bfloat16):
            scores = model(
                input_ids=torch.where(inside, self._pieces[at], frame),
                token_type_ids=self._types[at] * inside,
                attention_mask=columns <= lengths,
            ).logits
        tokens = self._tokens[at]
        first = inside & (tokens >= 0)
        return scores[first].float(), tokens[first]


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(values.astype(np.int64)).to(DEVICE)


def learn(model: Model, lessons: Text, percent: np.ndarray, schedule: Schedule) -> None:
    """One pass. `percent` is [tokens, tags]. Where several of a token's tags are `CERTAIN`, any of them is right."""
    rng, batches, wanted = np.random.default_rng(0), Batches(lessons), torch.from_numpy(percent).to(DEVICE)
    plan = batches.planned(rng.permutation(len(lessons.lengths)), schedule.pieces_in_a_batch)
    model.get_input_embeddings().requires_grad_(False)  # Else the pieces that no lesson has would be left behind.
    if schedule.frozen_layers:
        model.base_model.embeddings.requires_grad_(False)
        model.base_model.encoder.layer[: schedule.frozen_layers].requires_grad_(False)
    optimiser = torch.optim.AdamW(model.parameters(), schedule.rate, betas=(0.9, 0.98), eps=1e-6, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(plan)), 1 - step / len(plan))
    )
    model.train()
    for at in tqdm(rng.permutation(len(plan)), mininterval=30):
        scores, tokens = batches.scores(model, plan[at])
        is_certain = wanted[tokens] == CERTAIN
        chosen = scores.detach().masked_fill(~is_certain, -1e4).softmax(-1)
        targets = torch.where(is_certain.any(-1, keepdim=True), chosen, wanted[tokens] / CERTAIN)
        torch.nn.functional.cross_entropy(scores, targets).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        rates.step()
        optimiser.zero_grad()
    model.eval()


def percentages(model: Model, text: Text) -> np.ndarray:
    """[tokens, tags]: the probabilities, in a byte each. A token that was not read has none."""
    batches = Batches(text)
    found = torch.zeros((len(text.words), model.config.num_labels), dtype=torch.uint8, device=DEVICE)
    with torch.no_grad(), torch.autocast(DEVICE, torch.bfloat16):  # This one keeps the weights that it has cast.
        for posts in tqdm(batches.planned(np.arange(len(text.lengths)), PIECES_TO_LABEL_AT_ONCE), mininterval=30):
            scores, tokens = batches.scores(model, posts)
            found[tokens] = (scores.softmax(-1) * CERTAIN).round().byte()
    rounded: np.ndarray = found.cpu().numpy()
    return rounded

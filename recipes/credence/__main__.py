"""Fit models/credence.stf: python -m recipes.credence CORPORA"""

from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

import click

from recipes.corpora import corpora_argument, held_out
from recipes.credence.examples import Example, examples, key_of, training_posts
from recipes.credence.streams import (
    FITTED,
    HELD_OUT,
    TRAINING_STREAMS,
    annotated,
    incidents_of,
    judged,
    lone_incidents,
    not_raw,
    verdicts_in,
)
from recipes.logistic import Features, fit
from stfilters import archive
from stfilters.events import credence
from stfilters.events.confidence import incident_features
from stfilters.events.credence import KIND, MODEL, ROLES, VERSION, word_features
from stfilters.events.schema import shipped_schemas
from stfilters.packs import MODELS

# Chosen by cross-validation on the labelled lines and templates.
BELIEF_PENALTIES = {"c1": 0.05, "c2": 6.0}
CONFIDENCE_PENALTIES = {"c1": 0.0, "c2": 1.0}
LONE_WEIGHT = 2  # An invented template counts twice, since each stands for a sort of post that the streams lack.
SHARED_SCALE = 2.0  # A feature of all languages is made larger, so that the penalties hold it back less.
LEAST_ORIGINS = 3  # A feature counts if so many disasters or separate texts have it.
NOUNS_IN_CAPITALS = {"de"}


def features_of(example: Example) -> Features:
    found = example.context
    features: Features = defaultdict(float, dict.fromkeys(found.traits, 1.0))
    for role, tokens in zip(ROLES, (found.around, [found.trigger], [found.before], [found.after]), strict=True):
        for token in tokens:
            for feature in word_features(example.lang, role, token):
                features[feature] += found.share if role == "around" else 1
    return features


def general_features(data: list[Example]) -> set[str]:
    """Those that name no person or incident: several origins have them, in words that are no hashtags or names."""
    origins = defaultdict(set)
    plain: set[str] = set()
    for example in data:
        for feature in features_of(example):
            origins[feature].add(example.origin)
    for lang, token in {(example.lang, token) for example in data for token in example.context.around}:
        if token[0] != "#" and (lang in NOUNS_IN_CAPITALS or not token[0].isupper()):
            plain.update(feature for role in ROLES for feature in word_features(lang, role, token))
    return {f for f, seen in origins.items() if len(seen) >= LEAST_ORIGINS and (f in plain or _is_shared(f))}


def _is_shared(feature: str) -> bool:
    return feature.count(" ") < 2


def fit_belief(data: list[Example]) -> Features:
    scales = {feature: SHARED_SCALE if _is_shared(feature) else 1 for feature in general_features(data)}
    rows = (
        ({name: value * scales[name] for name, value in features_of(e).items() if name in scales}, e.is_report)
        for e in data
    )
    return _rounded({name: weight * scales[name] for name, weight in fit(rows, BELIEF_PENALTIES).items()})


def _rounded(weights: Features) -> Features:
    return {name: rounded for name, weight in sorted(weights.items()) if (rounded := round(weight, 3))}


def fit_confidence(corpora: Path, kept_out: set[str], data: list[Example]) -> Features:
    """With a belief that has not seen the streams' own posts, in which it would be surer than in a user's."""
    streams = {name: annotated(stream(corpora, kept_out)) for name, stream in TRAINING_STREAMS.items()}
    seen = {post["text"] for posts in streams.values() for post in posts}
    model = credence.Model(_meta(data, fit_belief([example for example in data if example.origin not in seen]), {}))
    verdicts = verdicts_in(FITTED)
    with patch.object(credence, "open_model", lambda: model):
        found = [pair for name, posts in streams.items() for pair in judged(name, incidents_of(posts), verdicts)]
        lone = LONE_WEIGHT * list(lone_incidents())
    if len({is_right for _, is_right in found}) < 2:
        raise click.ClickException(
            f"too few of the verdicts in {FITTED} fit these corpora; see the manifest's [sources]"
        )
    click.echo(f"{len(found)} of {len(verdicts)} verdicts on templates still hold")
    return _rounded(
        fit(((incident_features(incident), is_right) for incident, is_right in found + lone), CONFIDENCE_PENALTIES)
    )


def _meta(data: list[Example], belief: Features, confidence: Features) -> dict[str, object]:
    languages = sorted({example.lang for example in data})
    return {"languages": languages, "kinds": shipped_schemas(), "belief": belief, "confidence": confidence}


@click.command(help=__doc__)
@corpora_argument
def main(corpora: Path) -> None:
    kept_out = held_out(corpora, "events")
    measured = {key for _, key, _ in verdicts_in(HELD_OUT)}
    data = list(examples([post for post in training_posts(corpora, kept_out) if key_of(post["text"]) not in measured]))
    for (lang, is_report), count in sorted(Counter((example.lang, example.is_report) for example in data).items()):
        click.echo(f"{lang}: {count} {'reports' if is_report else 'other posts'}")
    confidence = fit_confidence(corpora, not_raw(corpora, kept_out), data)
    archive.write(MODELS / MODEL, KIND, VERSION, _meta(data, fit_belief(data), confidence), {})


if __name__ == "__main__":
    main()

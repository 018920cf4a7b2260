"""The HTML file: markup, style, scripts and data in one, under a policy that lets it load and send nothing."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template

import orjson

from stfilters import __version__
from stfilters.records import Record

ASSETS = Path(__file__).parent / "assets"
# They share one global scope, and as it loads, each uses only those before it.
_SCRIPTS = (
    *("elements", "words", "data", "address", "filters", "saving"),
    *("posts", "tolls", "card", "incidents", "rankings", "periods", "timeline", "basemap", "markers", "map", "main"),
)


def render(title: str, summary: Record) -> str:
    """The page for a `summary`, whose fields assets/data.js describes."""
    style = _asset("report.css")
    scripts = [_asset(f"{name}.js") for name in _SCRIPTS]
    return Template(_asset("page.html")).substitute(
        title=escape(title),
        version=__version__,
        policy=_policy(style, scripts),
        style=style,
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
        world=_inert(_asset("world.json")),
        summary=_inert(orjson.dumps(summary).decode()),
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


def _policy(style: str, scripts: list[str]) -> str:
    """Only these very scripts run, and they cannot turn a string into markup."""
    return (
        f"default-src 'none'; script-src {' '.join(map(_digest, scripts))}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _inert(json: str) -> str:
    """The same JSON with no "<", so that no text in it can end its element."""
    return json.replace("<", "\\u003c")

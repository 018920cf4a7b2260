"""Which incidents there are, and which posts are about each: this fills the store's `templates` and `links`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stfilters.errors import StfiltersError
from stfilters.events.knowledge_base import Facts, read_facts
from stfilters.events.linking import Linker, linked
from stfilters.events.reports import Reporter
from stfilters.events.schema import Kinds, Schema
from stfilters.events.tracking import Wanted, open_tracker
from stfilters.formats.rows import part
from stfilters.records import MADE_ID, Record
from stfilters.report.figures import figures, fitting_schemas
from stfilters.report.store import ReportStore

# Two dumps may use one id for different posts, so an id names a post only if it is that of no other.
_LOOSE_WITH_ID = f"""
    SELECT MIN(digest) FROM posts WHERE id = ? HAVING MIN(loose) AND (COUNT(*) = 1 OR id GLOB '{MADE_ID}*')
"""
_LINK_FOUND = "INSERT OR IGNORE INTO links SELECT digest, ? FROM found WHERE event = ?"


def settle_incidents(store: ReportStore, wanted: Wanted, schemas: Sequence[Schema]) -> None:
    """With no template in the input, find them as `extract-event` does. Then give each its posts."""
    if not store.number("SELECT COUNT(*) FROM templates"):
        _group(store, wanted, keep_templates=True)
        store.db.execute("INSERT OR IGNORE INTO links SELECT digest, event FROM found JOIN templates USING (event)")
    elif store.number("SELECT MAX(loose) FROM posts"):
        cited = {event: list(_cited_posts(store, template)) for event, template in store.templates()}
        if any(cited.values()):
            _group(store, wanted, keep_templates=False)
            store.db.executemany(_LINK_FOUND, _counterparts(store, cited))
            store.link((digest, event) for event, digests in cited.items() for digest in digests)
        _link_knowledge_base(store, schemas)


def _group(store: ReportStore, wanted: Wanted, keep_templates: bool) -> None:
    """Fill the table `found` with the incidents that loose posts are grouped into."""
    store.db.execute("CREATE TABLE found (digest, event, PRIMARY KEY (digest, event))")
    with open_tracker(wanted) as tracker:
        for template in tracker.extract([post] for post in store.arrivals()):
            if keep_templates:
                store.add_template(template, template["event_id"])
        posts = store.db.execute("SELECT digest, key FROM posts WHERE loose")
        pairs = ((digest, event) for digest, key in posts for event in tracker.counted_in(key))
        store.db.executemany("INSERT OR IGNORE INTO found VALUES (?, ?)", pairs)
    store.db.execute("CREATE INDEX found_by_event ON found (event)")


def _cited_posts(store: ReportStore, template: Record) -> Iterator[int]:
    """The digests of the loose posts in its evidence."""
    ids = {post for figure in figures(template) for post in figure.posts}
    if summary := part(template, "summary"):
        ids.add(str(summary.get("id")))
    for post_id in ids:
        yield from (digest for (digest,) in store.db.execute(_LOOSE_WITH_ID, (post_id,)))


def _counterparts(store: ReportStore, cited: dict[str, list[int]]) -> Iterator[tuple[str, str]]:
    """Each given event with the found one that has its id, or else most of its evidence. None is given twice."""
    claims = []
    for event, digests in cited.items():
        rows = (store.db.execute("SELECT event FROM found WHERE digest = ?", (digest,)) for digest in digests)
        shared = Counter(found for row in rows for (found,) in row)
        claims += [
            (found == event, n, event, found) for found, n in shared.items() if found == event or 2 * n > len(digests)
        ]
    given, taken = set(), set()
    for _, _, event, found in sorted(claims, reverse=True):
        if event not in given and found not in taken:
            given.add(event)
            taken.add(found)
            yield event, found


def _link_knowledge_base(store: ReportStore, schemas: Sequence[Schema]) -> None:
    """A line with no evidence gets its posts as with `group-events --kb`, if it tells its kind, date and place."""
    known: dict[Schema, dict[str, Facts]] = defaultdict(dict)
    for event, template in store.templates():
        if "evidence" not in template and len(fitting := fitting_schemas(template, schemas)) == 1:
            with suppress(StfiltersError):
                facts = read_facts([template | {"event_id": event}], schema := fitting[0])
                Linker(facts, schema)  # It refuses a line with no date or no place.
                known[schema] |= facts
    loose = "SELECT digest FROM posts WHERE loose"
    for schema, events in known.items():
        batches = ([store.post(digest) | {"digest": str(digest)}] for (digest,) in store.db.execute(loose))
        posts = linked(batches, Linker(events, schema), Reporter(Kinds(schema)))
        store.link((int(post["digest"]), post["event_id"]) for post in posts if post["event_id"])

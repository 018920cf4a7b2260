"""What a model knows of words apart from its weights. It is stored in the model, which thus needs nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stfilters import packs
from stfilters.archive import Meta, nest, section
from stfilters.arrays import Array
from stfilters.tagging.phrases import PhraseTable
from stfilters.text.cluster_set import ClusterSet, shipped_clusters
from stfilters.text.word_table import WordTable

# The name of a table that is no feature: it gives the events that a model finds their classes.
EVENT_CLASSES = "event classes"
# The table that also restores text in capitals, and its classes for how a word is written inside a sentence.
CASE_TABLE = "case"
LOWER_CASE, MIXED_CASE, TITLE_CASE, UPPER_CASE = "lower", "mixed", "title", "upper"


@dataclass(frozen=True)
class Lexicon:
    clusters: ClusterSet | None = None
    # True when `clusters` holds only the words of the training records, so that a record's own paths say more.
    partial: bool = False
    # A second, published cluster set.
    published: ClusterSet | None = None
    # Word -> sense ("temporal", "spatial") -> the prior of that sense. PHEME section 2.2.2.
    signals: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # Each maps a word's `normal` form to its classes, separated by spaces.
    tables: Mapping[str, WordTable] = field(default_factory=dict)
    phrases: Mapping[str, PhraseTable] = field(default_factory=dict)
    # If not 0, this many leading letters of a word stand in for its lemma.
    stem_length: int = 0

    @classmethod
    def for_language(
        cls, lang: str, tables: Mapping[str, WordTable] | None = None, phrases: Mapping[str, PhraseTable] | None = None
    ) -> "Lexicon":
        """The language's shipped clusters and its pack's signal words, with any further tables."""
        signals = {
            word: {"temporal": float(temporal), "spatial": float(spatial)}
            for word, temporal, spatial in packs.rows(lang, "signals.tsv")
        }
        return cls(shipped_clusters(lang), signals=signals, tables=tables or {}, phrases=phrases or {})

    def pack(self) -> tuple[Meta, dict[str, Array]]:
        sets = {role: found for role, found in (("clusters", self.clusters), ("published", self.published)) if found}
        meta = {
            "sets": {role: found.name for role, found in sets.items()},
            "partial": self.partial,
            "signals": self.signals,
            "stem_length": self.stem_length,
            "tables": list(self.tables),
            "phrases": list(self.phrases),
        }
        arrays: dict[str, Array] = {}
        for role, found in sets.items():
            arrays |= nest(role, found.table.arrays)
        for name, table in self.tables.items():
            arrays |= nest(f"tables/{name}", table.arrays)
        for name, phrases in self.phrases.items():
            arrays |= nest(f"phrases/{name}", phrases.arrays)
        return meta, arrays

    @classmethod
    def unpack(cls, meta: Meta, arrays: Mapping[str, Array]) -> "Lexicon":
        sets = {role: ClusterSet(name, WordTable(section(role, arrays))) for role, name in meta["sets"].items()}
        return cls(
            clusters=sets.get("clusters"),
            partial=meta["partial"],
            published=sets.get("published"),
            signals=meta["signals"],
            stem_length=meta["stem_length"],
            tables={name: WordTable(section(f"tables/{name}", arrays)) for name in meta["tables"]},
            phrases={name: PhraseTable(section(f"phrases/{name}", arrays)) for name in meta["phrases"]},
        )

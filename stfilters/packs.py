"""Language packs and models: where they are, and how a pack's tables are read and checked.

Both lie in `lang/` and `models/` of the package, and of each folder that STFILTERS_PATH names.
"""

import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stfilters.errors import StfiltersError

PATH_VARIABLE = "STFILTERS_PATH"

_PACKAGE = Path(__file__).parent
# Installed, the data lies inside the package; in a checkout, beside it.
_DATA = _PACKAGE if (_PACKAGE / "lang").is_dir() else _PACKAGE.parent
# For the recipes, which build what is shipped. The package reads through `rows` and `model_file`.
LANG = _DATA / "lang"
MODELS = _DATA / "models"

_CODE = re.compile("[a-z]{2,3}")
_LANGUAGE_MODELS = ("space", "timex", "event", "clusters", "aligner", "latin")
# A spreadsheet saves a cell that holds a comma or a quotation mark between quotation marks, and doubles those inside.
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")*)"(?![^\t])')


@cache
def user_folders() -> tuple[Path, ...]:
    """The folders in STFILTERS_PATH, of which an earlier one wins. They are checked on first use."""
    names = filter(None, os.environ.get(PATH_VARIABLE, "").split(os.pathsep))
    folders = tuple(dict.fromkeys(Path(name).expanduser().resolve() for name in names))
    if folders:
        known = _languages_in(*folders, _DATA)
        for folder in folders:
            _check_folder(folder, known)
    return folders


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that have a pack."""
    return _languages_in(*user_folders(), _DATA)


def _languages_in(*folders: Path) -> tuple[str, ...]:
    return tuple(sorted({path.parent.name for folder in folders for path in folder.glob("lang/*/pack.tsv")}))


def _check_folder(folder: Path, known: tuple[str, ...]) -> None:
    """Refuse what would otherwise be passed over in silence."""
    if not folder.is_dir():
        raise StfiltersError(f"{PATH_VARIABLE}: there is no folder {folder}; create it, or correct the variable")
    if not ((folder / "lang").is_dir() or (folder / "models").is_dir()):
        raise StfiltersError(f"{PATH_VARIABLE}: {folder} has neither lang/ nor models/; name their parent folder")
    for path in sorted(folder.glob("lang/**/*")):
        lang, *below = parts = path.relative_to(folder / "lang").parts
        if path.suffix.lower() not in (".tsv", ".csv", ".txt") or any(part.startswith(".") for part in parts):
            continue
        if not _CODE.fullmatch(lang):
            raise StfiltersError(f"{path}: a table belongs in a folder with a language's code, such as lang/fr/")
        if (name := "/".join(below)) not in _LAYOUTS and not re.fullmatch(r"events/[^/]+\.tsv", name):
            raise StfiltersError(f"{path}: no table has this name; use one of {', '.join(_LAYOUTS)}, events/*.tsv")
        _check_has_pack(folder, lang, path, known)
    for path in sorted(folder.glob("models/**/[!.]*.stf")):
        lang = str(path.parent.relative_to(folder / "models"))
        if _CODE.fullmatch(lang):
            _check_has_pack(folder, lang, path, known)
            if path.stem not in _LANGUAGE_MODELS:
                names = ", ".join(f"{name}.stf" for name in _LANGUAGE_MODELS)
                raise StfiltersError(f"{path}: no model of a language has this name; use one of {names}, or move it")
        elif path.stem in _LANGUAGE_MODELS:
            raise StfiltersError(f"{path}: this model belongs in a folder with a language's code, such as models/fr/")


def _check_has_pack(folder: Path, lang: str, path: Path, known: tuple[str, ...]) -> None:
    if lang not in known:
        raise StfiltersError(f"{path}: the language {lang} has no pack; start one with {folder}/lang/{lang}/pack.tsv")


@cache
def _settings(lang: str) -> dict[str, str]:
    return {row[0]: row[1] for row in rows(lang, "pack.tsv")}


def setting(lang: str, key: str) -> str | None:
    """One value from the language's pack.tsv."""
    return _settings(lang).get(key) if lang in languages() else None


def model_file(name: str) -> Path:
    """The user's file of this name under `models/`, or else the shipped one."""
    return next((path for folder in user_folders() if (path := folder / "models" / name).exists()), MODELS / name)


def is_replaced(name: str) -> bool:
    """Whether the user has a file of this name under `models/`."""
    return model_file(name) != MODELS / name


def shipped_model(lang: str, name: str) -> Path | None:
    """The language's own model of this name, if it has one."""
    return path if lang in languages() and (path := model_file(f"{lang}/{name}.stf")).is_file() else None


class Row(list[str]):
    """The cells of one line of a table."""

    path: Path
    line: int

    def error(self, cause: object) -> StfiltersError:
        """Also for a fault that only the table's user can see, such as a slot that its schema lacks."""
        return StfiltersError(f"{self.path}: line {self.line}: {cause}")


def rows(lang: str, name: str) -> list[Row]:
    """The shipped rows of one table, and then the user's: of two values, take the later. A missing table is empty."""
    if lang not in languages():
        return []
    layout = _CUES if name.startswith("events/") and name not in _LAYOUTS else _LAYOUTS[name]
    folders = [*dict.fromkeys([*user_folders(), _DATA])]
    paths = [folder / "lang" / lang / name for folder in (folders if layout.first_wins else reversed(folders))]
    table = [row for path in paths for row in read_table(path, layout)]
    return [*{row[0]: row for row in table}.values()] if layout.unique else table


def read_table(path: Path, layout: "Layout") -> list[Row]:
    """The tab-separated rows of a file, less blank lines and "# " comments. A row that does not fit ends the run."""
    if not path.is_file():
        return []
    table: list[Row] = []
    for number, line in enumerate(map(_unquoted, _lines(path)), 1):
        if not line.strip("# \t") or line.startswith("# "):
            continue
        # A spreadsheet fills short rows up with tabs.
        cells = line.rstrip("\t").split("\t") if layout.verbatim else map(str.strip, line.rstrip().split("\t"))
        table.append(row := Row(cells))
        row.path, row.line = path, number
        if layout.verbatim and len(row) == layout.fewest - 1 and line.endswith("\t"):
            row.append("")
        try:
            layout.check(row)
        except ValueError as error:
            raise row.error(error) from None
    if layout.unique:
        firsts: dict[str, Row] = {}
        for row in table:
            if (first := firsts.setdefault(row[0], row)) is not row:
                raise row.error(f"{row[0]!r} is on line {first.line} already; keep one of the two rows")
    return table


def _unquoted(line: str) -> str:
    return _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line) if '"' in line else line


def _lines(path: Path) -> list[str]:
    try:
        return [line.decode("utf-8-sig") for line in path.read_bytes().splitlines()]
    except OSError as error:
        raise StfiltersError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = next(n for n, line in enumerate(path.read_bytes().splitlines(), 1) if line.endswith(error.object))
        raise StfiltersError(f"{path}: line {line}: this is not UTF-8; save the table in that encoding") from None


# The layouts. A check raises ValueError with the cause and the cure.


class Layout(NamedTuple):
    columns: str  # in words, for messages
    fewest: int = 2
    most: int | None = 2
    keys: str = ""  # all that the first column may hold, between spaces
    cells: Callable[[Row], None] | None = None
    unique: bool = False  # whether a key may have only one row
    verbatim: bool = False  # whether spaces at a cell's ends count, and the last cell may be empty
    first_wins: bool = False  # whether the first row that fits counts, so that the user's come first

    def check(self, row: Row) -> None:
        if row[0].startswith("#"):
            raise ValueError("a comment starts with '# '; add the space")
        if not self.fewest <= len(row) <= (self.most or len(row)):
            found = f"{len(row)} columns" if len(row) > 1 else "no tab"
            raise ValueError(f"found {found}; write {self.columns}, with a tab between each two")
        if "" in (row[:-1] if self.verbatim else row):
            raise ValueError(f"a column is empty; write {self.columns}, with one tab between each two")
        if self.keys:
            _one_of(row[0], self.keys)
        if self.cells:
            self.cells(row)


def _one_of(cell: str, known: str) -> None:
    if cell not in known.split():
        raise ValueError(f"{cell!r} is unknown; write one of {', '.join(known.split())}, and then a tab")


def _expect(cell: str, pattern: str, what: str) -> None:
    if not re.fullmatch(pattern, cell):
        raise ValueError(f"expected {what}, but found {cell!r}")


def _numbers(*cells: str) -> None:
    for cell in cells:
        _expect(cell, r"-?[0-9]*\.?[0-9]+", "a number such as 0.5")


def checked_expression(pattern: str, replacement: str = "") -> re.Pattern[str]:
    try:
        (compiled := re.compile(pattern)).sub(replacement, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"cannot read the regular expression ({error}); correct it") from None
    return compiled


# For each key of pack.tsv, its values as a pattern and in words.
_SETTINGS = {
    "name": (".+", "a name"),
    "script": ("[A-Za-z ]+", "a script such as Latin"),
    "aliases": ("[^,]+", "names between spaces"),
    "timezone": (r"\S+", "a zone such as Europe/Paris"),
    "zones": (r"(\w+ *= *\w+\b[ ,]*)+", "pairs such as MEZ=CET"),
    "month_first": (r"[^\s,]+(, [^\s,]+)*", "zones with a comma and a space between them"),
    "decimal_sign": ("[,.]", "a comma or a full stop"),
    "ordinal_sign": (r"\.", "a full stop"),
    "clock": ("12|24", "12 or 24"),
    "capitalised": ("nouns", "nouns"),
    "compounds": ("yes|no", "yes or no"),
    "default_source": ("yes|no", "yes or no"),
}

_MONTH, _CLOCK, _AMOUNT = "(0?[1-9]|1[0-2])", r"([01]\d|2[0-4]):[0-5]\d", r"\d+(\.\d+)?"
_UNITS = "second|minute|hour|day|week|weekend|month|quarter|halfyear|year|decade|century|millennium"
_MODIFIERS = "START|MID|END|APPROX|(LESS|MORE)_THAN|EQUAL_OR_(LESS|MORE)|(ON_OR_)?(BEFORE|AFTER)"
_ZONE = r"([-+]\d\d:\d\d|[A-Z][\w/+-]+)"
_FIXED_DAY = r"(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(?<!02-3.)(?<!0[469]-31)(?<!11-31)"
# The meanings of docs/time-words.md, and a pattern for what follows the colon of each.
TIME_MEANINGS = {
    **dict.fromkeys(("th", "few", "a", "the", "joint", "stop", "comma", "week", "s", "eve"), ""),
    **dict.fromkeys(("past", "short", "less", "recent", "then", "ahead", "before", "after", "every"), ""),
    **dict.fromkeys(("times", "idiom", "to", "and", "or", "lasting", "workdays", "street", "place"), ""),
    "more": "|year",
    "tail": "|adjective",
    **dict.fromkeys(("at", "on", "in", "of", "since", "until", "link"), f"|the|a|range|{_MODIFIERS}"),
    **dict.fromkeys(("number", "scale", "fraction"), _AMOUNT),
    **dict.fromkeys(("day", "step", "ago", "half"), r"[-+]?\d{1,3}"),
    **dict.fromkeys(("ordinal", "year"), r"\d{1,4}"),
    **dict.fromkeys(("unit", "units"), _UNITS),
    "weekday": "[1-7]",
    "month": _MONTH,
    "season": "SP|SU|FA|WI",
    "division": "Q[1-4]|H[12]",
    "decade": r"\d?0",
    "era": "AD|BC",
    "holiday": rf"{_FIXED_DAY}|(easter|orthodox)([-+]\d{{1,3}})?|{_MONTH}/(-1|[1-5])/[1-7](/-?\d{{1,3}})?",
    "part": "MO|MI|AF|EV|NI|DT",
    "clock": _CLOCK,
    "oclock": "|hour",
    "meridiem": "am|pm",
    "zone": rf"{_ZONE}(\|{_ZONE})*",
    "mod": _MODIFIERS,
    "ref": "(PAST|PRESENT|FUTURE)_REF",
    "measure": "|age",
}


def _check_setting(row: Row) -> None:
    _expect(row[1], *_SETTINGS[row[0]])


def _check_spellings(row: Row) -> bool:
    """Whether the row lists words. One that starts with "{name}" only names a choice."""
    if row[0].startswith("{"):
        _expect("\t".join(row), r"\{\w+\}\t[^{}\t]+", "{name}, a tab, and choices such as a|b")
        return False
    if re.search(r"\{[^}]*(\{|, |$)|(^|\})[^{]*\}|\?[^,}|]", row[1]):
        raise ValueError("a { or } has no partner, or a ? is not at the end of its word; separate words by ', '")
    return True


def _check_time_words(row: Row) -> None:
    if not _check_spellings(row):
        return
    if len(set(meanings := row[0].split())) < len(meanings):
        raise ValueError("a meaning stands twice; put a tab before the words")
    if "tail" in meanings and len(meanings) > 1:
        raise ValueError("a tail has no other meaning; put a tab before the words")
    for meaning in meanings:
        kind, _, value = meaning.partition(":")
        if kind not in TIME_MEANINGS or not re.fullmatch(TIME_MEANINGS[kind], value):
            raise ValueError(f"{meaning!r} is no meaning; write those of docs/time-words.md, a tab, and the words")
    for kind in row[2].split() if len(row) > 2 else ():
        if kind not in TIME_MEANINGS and kind != "figures":
            raise ValueError(f"{kind!r} in the third column is no meaning; see docs/time-words.md")


def _check_event_class(row: Row) -> None:
    if _check_spellings(row):
        _one_of(row[0], "REPORTING PERCEPTION ASPECTUAL I_ACTION OCCURRENCE STATE I_STATE")


def _check_token_rule(row: Row) -> None:
    if row[0] in ("ordinal-dot", "emoji-runs", "missing-space"):
        _expect(row[1], "yes", "yes (to turn the rule off, remove its row)")
    for entry in row[1].split() if row[0] == "split" else ():
        _expect(entry, r"[^|]+\|[^|]+", "a word with one bar where it is cut, such as gon|na")


def _check_signal(row: Row) -> None:
    _numbers(*row[1:])


def _check_question(row: Row) -> None:
    _expect(row[0], r"yes|no|unsure|other|[A-Z]\S*", "a label in capitals, or other, yes, no or unsure")
    if row[0] not in ("yes", "no", "unsure"):
        _expect("\t".join(row[1:]), r"([^{}\t]|\{label\})+", "one question, with no braces but {label}")


def _check_countries(row: Row) -> None:
    _expect(row[0], r"(?=.*[1-9])[0-9]*\.?[0-9]+", "a number above 0")
    for code in row[1:]:
        _expect(code, "[A-Z]{2}", "one country code a column, such as FR")


def _check_letter(row: Row) -> None:
    if len(row[1]) != 1 or row[1].isupper():
        raise ValueError(f"expected one small letter, but found {row[1]!r}")


def _check_latin(row: Row) -> None:
    if not (row[0].isalpha() and row[0].islower()):
        raise ValueError(f"expected small letters, and then a tab, but found {row[0]!r}")
    for cell in row[1:]:
        _expect(cell, r"[a-z0-9]+ +(?=.*[1-9])[0-9]*\.?[0-9]+", "a spelling and a share above 0, such as zh 0.5")


def _check_place_names(row: Row) -> None:
    _one_of(row[1], "name short demonym foremost main")
    if row[1] == "main" and len(row) > 3:
        raise ValueError("a place has only one main name; give the others the role 'name'")
    if listed := next((name for name in row[2:] if ", " in name or "; " in name), None):
        raise ValueError(f"{listed!r} is more than one name; put a tab between each two")


def _check_landmarks(row: Row) -> None:
    _expect(row[0], r"\d+", "a town's GeoNames id, and then a tab")


def _check_sound(row: Row) -> None:
    _expect(row[0], r"[\w?-]+", "a sound, and then a tab")
    if (spellings := checked_expression("|".join(row[1:]))).groups or spellings.fullmatch(""):
        raise ValueError("a spelling has a group, or matches nothing at all; write groups as (?:...)")


def _check_place_words(row: Row) -> None:
    if row[0] in ("same", "ending", "adjective", "short") and len(row) < 3:
        raise ValueError(f"the rule {row[0]!r} needs two or more words; put a tab between each two")


def _check_place_phrases(row: Row) -> None:
    if row[0] in ("unit", "bearing", "network", "local"):
        if len(row) < 3:
            raise ValueError(f"the rule {row[0]!r} needs a value and its words; put a tab between each two")
        values = {"network": (r"\d+", "a GeoNames id"), "local": ("[A-Z]{2}", "a country code")}
        _expect(row[1], *values.get(row[0], (_AMOUNT, "a number such as 1.5")))
    for cell in row[1:]:
        _expect(cell, r"""(?!\*).*[^\s.#"'*].*""", "a word or a sign, with * only at its end")


def _check_unit(row: Row) -> None:
    _check_unit_size(*row[:2])
    _numbers(*row[3:])


def _check_unit_size(unit: str, size: str) -> None:
    _expect(unit, r"\S+", "a unit, and then a tab")
    _numbers(size)


def _check_cue(row: Row) -> None:
    _expect(row[0], r"<\w+>|[@=~]?\w[\w-]*\??", "a slot or a <list>, and then a tab")


def _check_heading(row: Row) -> None:
    _expect(
        row[0],
        r"<(total|true|false|unknown|local|layout|no_zone|of_event|unit)>|\w[\w-]*",
        "a field or a known <list>, and then a tab",
    )
    if row[0] == "<unit>":
        if len(row) < 4:
            raise ValueError("write <unit>, a unit, a factor and its words, with a tab between each two")
        _check_unit_size(*row[1:3])


def _check_key(row: Row) -> None:
    _expect(row[0], r"\S+", "one word, and then a tab")


# Any further events/NAME.tsv holds the cues of that kind of event.
_CUES = Layout("a slot and a pattern, or a <list> and its words", cells=_check_cue)
_TIME_WORDS = Layout("a meaning, its words, and optionally what stands before them", most=3, cells=_check_time_words)
_TOKEN_RULES = Layout(
    "a kind and its entries",
    keys="always before-number word-ending whole split clitic word-tail number-ending hyphen-prefix after-open-hyphen "
    "ordinal-dot emoji-runs missing-space",
    cells=_check_token_rule,
)
_LAYOUTS = {
    "pack.tsv": Layout("a key and its value", keys=" ".join(_SETTINGS), cells=_check_setting, unique=True),
    "tokens.tsv": _TOKEN_RULES,
    "abbreviations.tsv": _TOKEN_RULES,
    "time.tsv": _TIME_WORDS,
    "numbers.tsv": _TIME_WORDS,
    "event_classes.tsv": Layout("a class and its words", cells=_check_event_class),
    "tense.tsv": Layout(
        "a cue and its words",
        keys="past past? said perfect participle present continuous happened future none "
        "on of for from since until article greeting superlative",
    ),
    "signals.tsv": Layout("a word and its two priors", 3, 3, cells=_check_signal, unique=True),
    "headings.tsv": Layout("a field and its other headings", most=None, cells=_check_heading),
    "hashtags.tsv": Layout("a kind and its words", keys="governs organisation"),
    "spelling.tsv": Layout("a sound and its spellings", cells=_check_key),
    "latin.tsv": Layout("letters, and each spelling with its share", 2, None, "", _check_latin, unique=True),
    "review.tsv": Layout("a label and its question, or an answer's words", 2, None, "", _check_question, unique=True),
    "places/countries.tsv": Layout("a factor and country codes", most=None, cells=_check_countries),
    "places/landmarks.tsv": Layout("a town's GeoNames id and names", most=None, cells=_check_landmarks),
    "places/letters.tsv": Layout(
        "a rule, a letter and its spelling", 3, 3, keys="latin respell", cells=_check_letter, verbatim=True
    ),
    "places/members.tsv": Layout("a region's English name and its members' codes"),
    "places/names.tsv": Layout("a place, a role and names", 3, None, cells=_check_place_names),
    "places/marking.tsv": Layout(
        "a rule and its words", most=None, keys="river quarter verb head road traffic town never figurative"
    ),
    "places/phrases.tsv": Layout(
        "a rule and its words",
        most=None,
        keys="at between and dash until both towards to from cross plain skip station quarter river article unit "
        "bearing of joiner rail road journey cancelled water local network",
        cells=_check_place_phrases,
    ),
    "places/sounds.tsv": Layout("a sound and its spellings", most=None, cells=_check_sound, first_wins=True),
    "places/streets.tsv": Layout(
        "a rule and its words",
        most=None,
        keys="short street square bridge station stop exit building district plural at away article qualifier "
        "platform number measure everyday built",
        cells=_check_place_words,
    ),
    "places/words.tsv": Layout(
        "a rule and its words",
        most=None,
        keys="same ending adjective article part around prefix inside near stop beside within nowhere fanciful "
        "city district admin2 admin1 country continent region island mountain sea lake river facility other street",
        cells=_check_place_words,
    ),
    "events/divisions.tsv": Layout("a slot type and its words", keys="city region country"),
    "events/units.tsv": Layout("a unit, a factor, words, and optionally a least number", 3, 4, cells=_check_unit),
}

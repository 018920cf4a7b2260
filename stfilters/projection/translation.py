"""Machine translation: the `translate` stage, by a program of the user's or a Hugging Face model."""

import math
import re
import shlex
import subprocess
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from stfilters import packs
from stfilters.errors import BadRecord, StfiltersError, missing_extra
from stfilters.projection.sentences import TokenizedText, cut_evenly, sentences
from stfilters.records import Record

# From sentences, their language and the language wanted, to as many sentences. None holds a line break.
Translator = Callable[[list[str], str, str], list[str]]

# Translation models drop or repeat parts of anything much longer.
_LONGEST_SENTENCE = 100
# What described an earlier translation does not hold for a new one.
_OF_A_TRANSLATION = ("segments", "alignment", "alignment_confidence", "translation_tokens", "translation_lang")
_SUBTAGS = re.compile("[-_].*")


class _SourceLine(NamedTuple):
    """A sentence, or a part of a long one, as the translator gets it."""

    lang: str
    text: str


# The lines of one text, by their start and end in it.
_SourceLines = dict[tuple[int, int], _SourceLine]


@cache
def default_source() -> str:
    """The language of a record that does not say."""
    found = [lang for lang in packs.languages() if packs.setting(lang, "default_source") == "yes"]
    if len(found) != 1:
        raise StfiltersError(f"{len(found)} packs have default_source in their pack.tsv; keep that row in exactly one")
    return found[0]


def source_language(record: Record) -> str:
    return record.get("lang") or default_source()


def _lacks_translation(record: Record) -> bool:
    return record.get("translation") in (None, "") and bool(record["text"].strip())


def check_translation(record: Record, to: str) -> None:
    if _lacks_translation(record):
        raise BadRecord("no translation; give the record one, or run `stfilters translate` first")
    if not isinstance(record.get("translation") or "", str):
        raise BadRecord("the translation is not a string")
    lang = str(record.get("translation_lang") or to)
    if lang != to and _SUBTAGS.sub("", lang).lower() != to:
        raise BadRecord(f"its translation is in {lang}, not {to}; change --to, or remove `translation`")


class Translation:
    """Sets `translation` where it is missing, sentence by sentence, and `translation_lang`.

    With several sentences, `segments` holds the offsets of each in the text and in the translation.
    """

    name = "translate"

    def __init__(self, to: str, translator: Translator | None = None) -> None:
        self._to = to
        self._translator = translator

    def __call__(self, records: list[Record]) -> list[Record]:
        if waiting := [(record, _lines(record)) for record in records if _lacks_translation(record)]:
            translated = self._translate([line for _, lines in waiting for line in lines.values()])
            for record, lines in waiting:
                if all(translated[line] for line in lines.values()):
                    _join(record, {extent: translated[line] for extent, line in lines.items()})
            # Faults are raised last, so that the other records are not translated again when the batch is retried.
            if lost := [line.text for line, answer in translated.items() if not answer]:
                raise BadRecord(f"the translator gave an empty line for {lost[0][:60]!r}")
        for record in records:
            check_translation(record, self._to)
            record.update(translation=record.get("translation") or "", translation_lang=self._to)
        return records

    def _translate(self, lines: list[_SourceLine]) -> dict[_SourceLine, str]:
        """A line that is repeated is sent once. One without letters, or in the target language, is copied."""
        if self._translator is None:
            raise BadRecord("no translation; give the record one, or name a --translator or an --mt-model")
        translated = {line: line.text for line in lines}
        for source in sorted({line.lang for line in lines} - {self._to}):
            if texts := [text for lang, text in translated if lang == source and any(map(str.isalpha, text))]:
                for text, answer in zip(texts, self._translator(texts, source, self._to), strict=True):
                    translated[_SourceLine(source, text)] = answer.strip()
        return translated


def _lines(record: Record) -> _SourceLines:
    words = TokenizedText.of(record["text"], source_language(record))
    parts = (
        part for whole in sentences(words) for part in cut_evenly(whole, math.ceil(len(whole) / _LONGEST_SENTENCE))
    )
    return {
        (start, end): _SourceLine(words.lang, " ".join(words.text[start:end].split()))
        for start, end in map(words.extent, parts)
    }


def _join(record: Record, translated: dict[tuple[int, int], str]) -> None:
    """Put the translated sentences together, with the white space that stood between the original ones."""
    pieces, segments = [], []
    length = done = 0
    for (start, end), sentence in translated.items():
        gap = (record["text"][done:start] or " ") if done else ""
        pieces += [gap, sentence]
        length += len(gap) + len(sentence)
        segments.append([start, end, length - len(sentence), length])
        done = end
    for stale in _OF_A_TRANSLATION:
        record.pop(stale, None)
    record["translation"] = "".join(pieces)
    if len(segments) > 1:
        record["segments"] = segments


# Translating programs


class Program:
    """Any program that reads and writes a sentence a line. The text goes to its input, and no shell is involved.

    It is run once for each batch, and its input is then closed, so it may buffer as it likes.
    """

    def __init__(self, command: str) -> None:
        try:
            self._name, *_ = self._arguments = shlex.split(command)
        except ValueError:
            raise StfiltersError(f"cannot read the translator's command {command!r}; check its quotes") from None

    def __call__(self, sentences: list[str], source: str, target: str) -> list[str]:
        given = "".join(f"{sentence}\n" for sentence in sentences).encode()
        try:
            result = subprocess.run(self._arguments, input=given, capture_output=True, check=False)
        except OSError as error:
            raise StfiltersError(f"cannot run the translator {self._name}: {error.strerror}") from error
        if status := result.returncode:
            ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            last_words = result.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it gave no reason"
            raise StfiltersError(f"the translator {self._name} {ending}: {last_words}")
        try:
            lines = [line.decode() for line in result.stdout.splitlines()]
        except UnicodeDecodeError:
            raise StfiltersError(f"the translator {self._name} did not write UTF-8; set its encoding") from None
        if len(lines) != len(sentences):
            counts = f"was given {len(sentences)} lines and wrote {len(lines)}"
            raise StfiltersError(f"the translator {self._name} {counts}; it must write exactly one for each")
        # A program that drops one line and ends with a blank one would otherwise pass.
        for sentence, line in zip(sentences, lines, strict=True):
            if not line.strip():
                where = f"wrote an empty line in the place of {sentence[:60]!r}"
                raise StfiltersError(f"the translator {self._name} {where}, so its other lines may be out of step")
        return lines


def with_moses_tokens(translator: Translator) -> Translator:
    """For a system such as Moses, which reads and writes tokenised, escaped text."""
    from sacremoses import MosesDetokenizer, MosesTokenizer

    def translate(sentences: list[str], source: str, target: str) -> list[str]:
        splitter, joiner = MosesTokenizer(source), MosesDetokenizer(target)
        lines = [
            splitter.tokenize(s, return_str=True, protected_patterns=[r"https?://\S+", r"[@#]\w+"]) for s in sentences
        ]
        return [joiner.detokenize(line.split()) for line in translator(lines, source, target)]

    return translate


# Hugging Face models


_OPUS_NAME = re.compile(r"opus-mt-(?:tc-[a-z]+-(?:big-)?)?([A-Za-z_]+)-([A-Za-z_]+)$")
# Marian's ">>bul<<" and MADLAD's "<2bg>" stand before the sentence.
_TARGET_TOKEN = re.compile(r">>([a-z]{2,3})(?:_\w+)?<<|<2([a-z]{2,3})>")
# M2M-100's "__bg__", NLLB's "bul_Cyrl" and mBART's "de_DE" start both the sentence and its translation.
_LANGUAGE_TOKEN = re.compile(r"__([a-z]{2,3})__|([a-z]{3})_[A-Z][a-z]{3}|([a-z]{2})_[A-Z]{2}")
_T5_TOKEN = "<extra_id_0>"
# Less text than this, in characters, is too often taken for another language. Set by judgement.
_ENOUGH_TO_IDENTIFY = 30


class Prompt(NamedTuple):
    """What a model needs to translate from one language to another."""

    prefix: str = ""  # text before each sentence
    source: str | None = None  # the tokeniser's `src_lang`
    target: str | None = None  # the first token of each translation
    declared: bool = True  # whether the model's files say that it writes the target language


class ModelLanguages:
    """What a model's name, vocabulary and settings say of its languages."""

    def __init__(self, name: str, vocabulary: Collection[str], settings: dict[str, Any]) -> None:
        self._name = name
        self._target_tokens = _by_code(_TARGET_TOKEN, vocabulary)
        self._language_tokens = _by_code(_LANGUAGE_TOKEN, vocabulary)
        self._tasks = settings.get("task_specific_params") or {}
        self._is_t5 = _T5_TOKEN in vocabulary
        named = _OPUS_NAME.search(Path(name).name)
        # Marian's own lists, such as "fr+es+pt", and those in its name, such as "de_nl".
        self._sources, self._targets = (
            [re.split("[+_]", codes) for codes in (settings.get(key), named and named[side]) if codes]
            for side, key in enumerate(("source_lang", "target_lang"), 1)
        )

    def prompt(self, source: str, target: str) -> Prompt:
        """A model for other languages is refused."""
        if self._language_tokens:
            first, second = (self._token(self._language_tokens, lang, source, target) for lang in (source, target))
            return Prompt(source=first.strip("_"), target=second)
        # A code for a family of languages, such as "sla" or "mul", does not say which are in it.
        if not _among(source, self._sources) and any(all(map(_is_one_language, codes)) for codes in self._sources):
            raise self._refusal(source, target)
        if self._target_tokens:
            return Prompt(self._token(self._target_tokens, target, source, target) + " ")
        if self._targets:
            if not _among(target, self._targets):
                raise self._refusal(source, target)
            return Prompt()
        if self._tasks:
            if (task := self._tasks.get(f"translation_{source}_to_{target}")) is None:
                raise self._refusal(source, target)
            return Prompt(task.get("prefix", ""))
        if self._is_t5:  # Converting it drops the list of its tasks.
            if not all(names := [packs.setting(lang, "name") for lang in (source, target)]):
                raise StfiltersError(f"{self._name} needs the names of {source} and {target}; give each a pack.tsv")
            return Prompt("translate {} to {}: ".format(*names), declared=False)
        return Prompt(declared=False)

    def _token(self, tokens: dict[str, list[str]], lang: str, source: str, target: str) -> str:
        """Of a language's tokens, that for its pack's script, else the plainest."""
        if not (found := [token for code in _codes(lang) for token in tokens.get(code, ())]):
            raise self._refusal(source, target)
        script = (packs.setting(lang, "script") or "")[:2]
        return min(found, key=lambda token: (not re.search(f"_{script}[a-z]{{2}}", token), len(token), token))

    def _refusal(self, source: str, target: str) -> StfiltersError:
        cure = "choose another --mt-model"
        for lang in (source, target):
            if not any(len(code) == 3 for code in _codes(lang)):
                cure += f", or if it calls {lang} by three letters, add those to `aliases` in lang/{lang}/pack.tsv"
        return StfiltersError(f"{self._name} does not translate {source} to {target}; {cure}")


def _by_code(pattern: re.Pattern[str], vocabulary: Iterable[str]) -> dict[str, list[str]]:
    tokens: dict[str, list[str]] = {}
    for found in filter(None, map(pattern.fullmatch, vocabulary)):
        tokens.setdefault(found[found.lastindex or 0], []).append(found[0])
    return tokens


def _codes(lang: str) -> list[str]:
    return [lang, *(packs.setting(lang, "aliases") or "").split()]


def _among(lang: str, lists: list[list[str]]) -> bool:
    return any(code in codes for codes in lists for code in _codes(lang))


def _is_one_language(code: str) -> bool:
    return len(code) == 2 or any(code in _codes(lang) for lang in packs.languages())


class HuggingFaceModel:
    """A sequence-to-sequence model, by name or folder, run by CTranslate2.

    It is converted at each start, unless the folder holds a converted model beside its tokeniser.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._seen_to_write: set[str] = set()

    def __call__(self, sentences: list[str], source: str, target: str) -> list[str]:
        tokenizer, engine, languages = self._loaded
        prompt = languages.prompt(source, target)
        if prompt.source:
            tokenizer.src_lang = prompt.source
        given = tokenizer([prompt.prefix + sentence for sentence in sentences]).input_ids
        start = [prompt.target] if prompt.target else []
        results = engine.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids) for ids in given],
            target_prefix=[start] * len(sentences) if start else None,
            beam_size=1,
            max_batch_size=32,
            max_decoding_length=400,
        )
        translated = [tokenizer.convert_tokens_to_ids(result.hypotheses[0][len(start) :]) for result in results]
        lines = [tokenizer.decode(ids, skip_special_tokens=True) for ids in translated]
        if not prompt.declared and target not in self._seen_to_write:
            self._check_language(" ".join(lines), target)
        return lines

    def _check_language(self, text: str, target: str) -> None:
        """Where a model does not say what it writes, its first translations do."""
        from stfilters.text.language import LanguageIdentifier

        if len(text) >= _ENOUGH_TO_IDENTIFY:
            [found] = LanguageIdentifier()([text])
            if found != target and found in packs.languages():
                raise StfiltersError(f"{self._name} writes {found}, not {target}; choose another --mt-model")
            self._seen_to_write.add(target)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, ModelLanguages]:
        try:
            import ctranslate2
            import transformers
        except ImportError:
            raise missing_extra("--mt-model", "mt") from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self._name)
            with TemporaryDirectory() as scratch:
                folder = self._name
                if not Path(folder, "model.bin").is_file():
                    folder = ctranslate2.converters.TransformersConverter(folder).convert(scratch, force=True)
                engine = ctranslate2.Translator(folder, compute_type="int8", intra_threads=1)
            config, _ = transformers.PretrainedConfig.get_config_dict(self._name)
        except Exception as error:  # The two libraries, and those under them, each have exception types of their own.
            reason = str(error).strip().partition("\n")[0]
            raise StfiltersError(f"cannot load the translation model {self._name}: {reason}") from error
        vocabulary = {*tokenizer.get_vocab(), *getattr(tokenizer, "lang_code_to_token", {}).values()}
        return tokenizer, engine, ModelLanguages(self._name, vocabulary, config | tokenizer.init_kwargs)

"""Machine translation, from a program of the user's or from a Hugging Face model."""

import shlex
import subprocess
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stfilters.errors import StfiltersError

# From sentences, their language and the language wanted, to as many sentences. None holds a line break.
Translator = Callable[[list[str], str, str], list[str]]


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


class HuggingFaceModel:
    """A sequence-to-sequence model, by name or folder, run by CTranslate2.

    It is converted at each start, unless the folder holds a converted model beside its tokeniser.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, sentences: list[str], source: str, target: str) -> list[str]:
        tokenizer, engine, tasks = self._loaded
        # A model for several tasks, such as T5, is told which by a prefix.
        if tasks and (task := f"translation_{source}_to_{target}") not in tasks:
            raise StfiltersError(f"{self._name} does not translate {source} to {target}; choose another --mt-model")
        prefix = tasks[task].get("prefix", "") if tasks else ""
        pieces = [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer([prefix + s for s in sentences]).input_ids]
        results = engine.translate_batch(pieces, beam_size=1, max_batch_size=32, max_decoding_length=400)
        translated = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return [tokenizer.decode(ids, skip_special_tokens=True) for ids in translated]

    @cached_property
    def _loaded(self) -> tuple[Any, Any, dict[str, Any]]:
        try:
            import ctranslate2
            import transformers
        except ImportError as error:
            raise StfiltersError(f"--mt-model needs {error.name}; install the mt extra: pip install '.[mt]'") from None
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
        return tokenizer, engine, config.get("task_specific_params") or {}

"""How translation models are told their languages. The small models here are untrained."""

import json
import os

import pytest

from stfilters.errors import StfiltersError
from stfilters.projection.translation import HuggingFaceModel, ModelLanguages, Prompt

SENTENCE = "The river flooded the old town on Monday morning."
TASKS = {"task_specific_params": {"translation_en_to_de": {"prefix": "translate English to German: "}}}


def pair(source, target):
    return {"source_lang": source, "target_lang": target}


@pytest.mark.parametrize(
    ("name", "vocabulary", "settings", "target", "prompt"),
    [
        ("folder", [], pair("en", "bg"), "bg", Prompt()),
        ("folder", [], pair("eng", "bul"), "bg", Prompt()),
        ("folder", [], pair("mul", "deu"), "de", Prompt()),
        ("Helsinki-NLP/opus-mt-en-es", [], pair("eng", "spa"), "es", Prompt()),
        ("folder", [">>bul_Latn<<", ">>bul<<", ">>mkd<<"], pair("eng", "zls"), "bg", Prompt(">>bul<< ")),
        ("folder", [">>fr_BE<<", ">>fr<<"], pair("en", "fr+fr_BE"), "fr", Prompt(">>fr<< ")),
        ("folder", ["en_XX", "de_DE"], {}, "de", Prompt("", "en_XX", "de_DE")),
        ("folder", ["<2bg>", "<extra_id_0>"], {}, "bg", Prompt("<2bg> ")),
        ("folder", ["<extra_id_0>"], TASKS, "de", Prompt("translate English to German: ")),
    ],
)
def test_each_family_gets_its_own_tokens(name, vocabulary, settings, target, prompt):
    assert ModelLanguages(name, vocabulary, settings).prompt("en", target) == prompt


@pytest.mark.parametrize(
    ("name", "vocabulary", "settings"),
    [
        ("folder", [], pair("en", "de")),
        ("folder", [], pair("deu", "bul")),
        ("models/opus-mt-en-de/", [], {}),
        ("Helsinki-NLP/opus-mt-es-bg", [], pair("spa", "bul")),
        ("folder", [">>fra<<", ">>spa<<"], pair("eng", "roa")),
        ("folder", ["en_XX", "de_DE"], {}),
        ("folder", ["<extra_id_0>"], TASKS),
    ],
)
def test_a_model_for_another_pair_is_refused(name, vocabulary, settings):
    with pytest.raises(StfiltersError, match="does not translate en to bg"):
        ModelLanguages(name, vocabulary, settings).prompt("en", "bg")


def untrained(family, folder):
    transformers, sentencepiece = pytest.importorskip("transformers"), pytest.importorskip("sentencepiece")
    pytest.importorskip("ctranslate2")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([SENTENCE]), model_prefix=str(folder / "spm"), model_type="char", minloglevel=2
    )
    pieces = str(folder / "spm.model")
    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted(set(SENTENCE.replace(" ", "▁")))]
    if family == "marian":
        words = [*words[2:], ">>bul<<", ">>mkd<<", "<pad>"]
    (vocab := folder / "words.json").write_text(json.dumps(numbers := {word: at for at, word in enumerate(words)}))
    sizes = dict.fromkeys(["encoder_layers", "decoder_layers", "encoder_attention_heads", "decoder_attention_heads"], 1)
    sizes |= dict.fromkeys(["d_model", "encoder_ffn_dim", "decoder_ffn_dim"], 8)
    if family == "marian":
        tokenizer = transformers.MarianTokenizer(pieces, pieces, str(vocab), **pair("eng", "zls"))
        ids = {"pad_token_id": len(words) - 1, "decoder_start_token_id": len(words) - 1, "eos_token_id": 0}
        model = transformers.MarianMTModel(transformers.MarianConfig(vocab_size=len(words), **ids, **sizes))
    else:
        if family == "m2m":
            tokenizer = transformers.M2M100Tokenizer(str(vocab), pieces)
            tokenizer.add_tokens(list(tokenizer.lang_code_to_token.values()), special_tokens=True)
            size = len(words) + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words
        else:
            tokenizer = transformers.NllbTokenizer(vocab=numbers, merges=[])
            size = len(tokenizer)
        model = transformers.M2M100ForConditionalGeneration(transformers.M2M100Config(vocab_size=size, **sizes))
    tokenizer.save_pretrained(folder / "model")
    model.save_pretrained(folder / "model")
    return str(folder / "model")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("family", "source", "first", "start"),
    [
        ("marian", "en", ">>bul<<", None),
        ("m2m", "de", "__de__", [["__bg__"]]),
        ("nllb", "de", "deu_Latn", [["bul_Cyrl"]]),
    ],
)
def test_the_language_tokens_reach_the_engine(tmp_path, family, source, first, start):
    model, calls = HuggingFaceModel(untrained(family, tmp_path)), []
    tokenizer, engine, languages = model._loaded

    class Watched:
        def translate_batch(self, pieces, **options):
            calls.append((pieces[0][0], options["target_prefix"]))
            return engine.translate_batch(pieces, **options)

    model._loaded = tokenizer, Watched(), languages
    assert len(model([SENTENCE], source, "bg")) == 1
    assert calls == [(first, start)]


@pytest.mark.skipif(not os.environ.get("STFILTERS_TEST_MT"), reason="downloads a model, and needs the mt extra")
@pytest.mark.filterwarnings("ignore")
def test_a_converted_t5_gets_its_prefix_and_is_judged_by_what_it_writes(tmp_path):
    import ctranslate2
    import transformers

    ctranslate2.converters.TransformersConverter("google-t5/t5-small").convert(str(tmp_path), force=True)
    transformers.AutoTokenizer.from_pretrained("google-t5/t5-small").save_pretrained(tmp_path)
    model = HuggingFaceModel(str(tmp_path))
    assert "Fluss" in model([SENTENCE], "en", "de")[0]
    with pytest.raises(StfiltersError, match="writes de, not bg"):
        model([SENTENCE], "en", "bg")

import numpy as np
import pytest
import torch
from conftest import glos
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModelForSeq2SeqLM, T5Tokenizer

from glos_core import Generator, GlosError
from glos_core.language.any_language import normalised, words_of
from glos_core.networks.translator import Translator
from glos_core.scripts.reading import read_script
from glos_training.corpus.store import Translation
from glos_training.running.checkpoints import Checkpoints
from glos_training.running.loop import Run, run_stage
from glos_training.running.presets import GlosserSchedule
from glos_training.running.process_group import ProcessGroup
from glos_training.stages.glosser import glosser_stage, new_translator

CHINESE = {"你好": "你好", "妈妈": "母亲", "书": "书本", "谢谢": "感谢"}


def sentences_of(text):
    return [utterance.text for utterance in read_script(text, "text").utterances]


def test_text_is_brought_to_the_corpuss_form():
    typed = "Am 12. August sind es -3 bis 2,5 Grad.  Schön!\nOder?"
    assert [normalised(sentence, "de") for sentence in sentences_of(typed)] == [
        "am zwölfte august sind es minus drei bis zwei komma fünf grad",
        "schön",
        "oder",
    ]
    assert [normalised(sentence, "zh") for sentence in sentences_of("你 好，ＧＬＯＳ！我有3本书。")] == [
        "你好glos",
        "我有3本书",
    ]
    assert [
        normalised(sentence, "de") for sentence in sentences_of("Ca 3-5, z. B. ca. –5 oder −2 bis 20. Ab 1.000 Meter")
    ] == [
        "ca drei bis fünf z b ca minus fünf oder minus zwei bis zwanzig",
        "ab eintausend meter",
    ]
    assert words_of("我有3本书 ok") == ["我", "有", "3", "本", "书", "ok"]


@given(st.text(), st.sampled_from(["de", "zh", "en", "ko", ""]))
def test_any_text_can_be_normalised(text, language):
    for sentence in sentences_of(text):
        assert "".join(words_of(plain := normalised(sentence, language))) == plain.replace(" ", "")


def test_a_german_model_signs_german_text(german_model, sentence_corpus, tmp_path):
    one, other = [pair for pair in sentence_corpus.translations() if "zwölf" in pair.text][:2]
    typed = f"{one.text.title().replace('Zwölf', '12').replace(' ', ', ')}! {other.text}?"
    statement, question = Generator(german_model).gloss(typed)
    assert tuple(gloss.name for gloss in statement + question) == one.glosses + other.glosses
    assert "yes-no" in question[0].marks
    result = glos("generate", f"{one.text} Xaver", "--model", german_model, "-o", tmp_path / "a.npz")
    assert result.returncode == 0, result.stderr
    assert "may have left them out: xaver" in result.stderr


def test_what_a_trained_glosser_refuses(german_model):
    generator = Generator(german_model)
    for text, message in (
        ("Where is my hat?", "never learnt most"),
        ("hallo " * 101, "over 100 words"),
        ("...", "nothing"),
    ):
        with pytest.raises(GlosError, match=message):
            generator.gloss(text)
    with pytest.raises(GlosError, match="cannot apply"):
        generator.gloss("Hallo Vater", glossary={"Vater": "MUTTER"})
    assert generator.gloss("Good day!", glossary={"good day": "HALLO"})[0][0].name == "HALLO"


@pytest.mark.parametrize("kind", ["mbart", "m2m_100", "mt5"])
def test_each_of_the_papers_architectures_learns_chinese(tmp_path, kind):
    """Small and untrained, with a tokenizer that has no Chinese characters."""
    tokenizer = T5Tokenizer([("<pad>", 0), ("</s>", 0), ("<unk>", 0), ("▁", -1), ("a", -1)], extra_ids=0)
    sizes = {"d_model": 48, "vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 0}
    if kind == "mt5":
        sizes |= {"d_ff": 64, "d_kv": 12, "num_layers": 1, "num_decoder_layers": 1, "num_heads": 4, "dropout_rate": 0.0}
    else:
        layers = {"layers": 1, "ffn_dim": 64, "attention_heads": 4, "layerdrop": 0.0}
        sizes |= {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in layers.items()}
    torch.manual_seed(0)
    AutoModelForSeq2SeqLM.from_config(AutoConfig.for_model(kind, **sizes)).save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    orders = (np.random.default_rng(seed).permutation(list(CHINESE))[:2] for seed in range(80))
    pairs = [
        Translation("", "，".join(order) + "。", tuple(CHINESE[word] for word in sorted(order))) for order in orders
    ]
    schedule = GlosserSchedule(150, 16, 1e-2, validations=1, model=str(tmp_path / "base"), beams=2)
    translator = new_translator(pairs, "zh", schedule)
    run = Run(ProcessGroup(torch.device("cpu")), Checkpoints(tmp_path, {}), None, 0, False)
    run_stage(glosser_stage(translator, pairs, [], schedule), run)
    translator.save(tmp_path / "glosser")
    assert Translator.load(tmp_path / "glosser").translate(["妈妈 你好", "谢谢书"]) == [
        ["你好", "母亲"],
        ["书本", "感谢"],
    ]

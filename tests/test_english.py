import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError
from glos_core.language.english.pieces import LONGEST_READING, WordPieces
from glos_core.language.english.reader import GRAPH, PIECES, READER, ROOT, EnglishReader, best_tree, english_reader

VOCABULARY = (READER / PIECES).read_text("utf-8").split()


@pytest.fixture(scope="module")
def splitters():
    from tokenizers import BertWordPieceTokenizer

    return WordPieces(VOCABULARY), BertWordPieceTokenizer(str(READER / PIECES))


@given(st.text("abcdeginorstuAÉ19-'", min_size=1, max_size=20))
def test_words_are_split_as_the_encoders_own_tokenizer_splits_them(splitters, word):
    ours, theirs = splitters
    assert ours.of_word(word) == theirs.encode(word, add_special_tokens=False).ids


@given(st.integers(1, 12), st.integers(0, 1000))
def test_any_scores_give_one_tree(words, seed):
    heads = best_tree(np.random.default_rng(seed).normal(size=(words, words + 1)))
    assert heads.count(ROOT) == 1
    for word in range(words):
        for _ in range(words):
            word = word if word == ROOT else heads[word]
        assert word == ROOT


@given(st.integers(2, 12), st.integers(0, 1000))
def test_best_heads_that_form_a_tree_are_kept(words, seed):
    random = np.random.default_rng(seed)
    order, heads = random.permutation(words), [ROOT] * words
    for count, word in enumerate(order[1:], 1):
        heads[word] = int(random.choice(order[:count]))
    arcs = random.uniform(-9, -3, (words, words + 1))
    arcs[np.arange(words), np.array(heads) + 1] = random.uniform(-1, 0, words)
    assert best_tree(arcs) == heads


@pytest.mark.parametrize("as_typed", [str, str.lower, str.upper])
def test_a_command_is_read_in_any_case(as_typed):
    words = english_reader().read(tuple(as_typed("Please put your bags down").split()))
    assert [(word.tag, word.head) for word in words[1:4]] == [("VERB", ROOT), ("PRON", 3), ("NOUN", 1)]
    assert max(words[3].senses, key=words[3].senses.get).startswith("bag.n.")


def test_the_longest_sentence_of_the_longest_words_is_read():
    assert len(english_reader().read(("xqzjvk" * 15,) * LONGEST_READING)) == LONGEST_READING


def test_the_reader_keeps_to_its_size():
    assert sum(path.stat().st_size for path in READER.iterdir()) <= 30_000_000


def test_a_damaged_reader_is_refused(tmp_path):
    shutil.copytree(READER, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(GRAPH))
    (tmp_path / GRAPH).write_bytes(b"version https://git-lfs")
    with pytest.raises(GlosError, match="install GLOS again"):
        EnglishReader(tmp_path)


def write_corpora(folder):
    """A WordNet of one word with two senses, and texts in which 'river' and 'money' tell them apart."""
    for name in ("noun", "verb", "adj", "adv"):
        (folder / f"data.{name}").write_text("")
        (folder / f"{name}.exc").write_text("")
    (folder / "data.noun").write_text("00000001 17 n 01 bank 0 000 | river\n00000002 14 n 01 bank 0 000 | money\n")
    (folder / "index.sense").write_text("bank%1:17:00:: 00000001 1 2\nbank%1:14:00:: 00000002 2 1\n")
    tree = "1\t{0}\t{0}\tNOUN\tNN\t_\t2\tcompound\t_\t_\n2\tbank\tbank\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"
    for part in ("train", "dev"):
        (folder / f"{part}.conllu").write_text(tree.format("river") + tree.format("money"))
    (texts := folder / "brown1/tagfiles").mkdir(parents=True)
    sentence = "<s snum=1><wf pos=NN>{}</wf><wf lemma=bank lexsn=1:{}:00::>bank</wf></s>"
    for name in "ab":
        (texts / name).write_text(sentence.format("river", 17) + sentence.format("money", 14))
    (folder / "written/corrections").mkdir(parents=True)
    (folder / "written/corrections/a.txt").write_text("bank.n.2 -> money *bank*\n")
    (folder / "written/a.txt").write_text("bank.n.blood -> blood *bank*\n")


def test_the_recipe_trains_a_reader_that_runs_without_pytorch(tmp_path, capsys, monkeypatch):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from glos_training.english import train
    from glos_training.english.__main__ import main, parser

    write_corpora(tmp_path)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "river", "money", "blood", "bank"]
    BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)}).save_pretrained(tmp_path / "bert")
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.2,
    )
    BertModel(config).save_pretrained(tmp_path / "bert")
    monkeypatch.setattr(train, "HEAD_RATE", 0.01)
    monkeypatch.setattr(train, "ENCODER_RATE", 0.005)
    options = [f"--{name}={tmp_path}" for name in ("treebank", "semcor", "wordnet", "work")]
    options += [f"--sentences={tmp_path}/written", f"--encoder={tmp_path}/bert", f"-o={tmp_path}/reader"]
    main(parser().parse_args([*options, "--lemmas=500", "--updates", "20", "60", "10"]))
    assert "'LAS': 100" in capsys.readouterr().out
    reader = EnglishReader(tmp_path / "reader")
    chances = [reader.read((word, "bank"))[1].senses for word in ("river", "money", "blood")]
    assert [max(senses, key=senses.get) for senses in chances] == ["bank.n.1", "bank.n.2", "bank.n.blood"]

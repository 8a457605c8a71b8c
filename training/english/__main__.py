"""Train the reader of English, export it, and score it. docs/english.md says where each input comes from.

python -m glos_training.english --treebank FOLDER --semcor FOLDER --wordnet FOLDER --work FOLDER -o FOLDER
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from glos_core.language.english.reader import EnglishReader

from .corpora import held_out_apart, read_semcor, read_treebank, read_written, senses_beyond
from .export import export_reader
from .network import ENCODER
from .scores import sense_scores, tree_scores
from .train import Stage, new_objective, piece_vocabulary, run_stage, with_more_senses
from .wordnet import WordNet


def main(options: Namespace) -> None:
    options.work.mkdir(parents=True, exist_ok=True)
    wordnet = WordNet.read(options.wordnet)
    wordnet = wordnet.of_lemmas(set(wordnet.frequent_lemmas(options.lemmas)))
    treebank, development = (read_treebank(next(options.treebank.glob(f"*{part}.conllu"))) for part in ("train", "dev"))
    semcor, held_out = read_semcor(options.semcor, wordnet)
    written = read_written(sorted(options.sentences.glob("*.txt")))
    corrections = read_written(sorted(options.sentences.glob("corrections/*.txt")))
    first_updates, second_updates, third_updates = options.updates

    objective = new_objective(treebank, wordnet, options.encoder, options.work)
    run_stage(objective, Stage("corpora", first_updates, [(treebank, 620), (semcor, 480)], 1, 0.65), options.work)
    extended = wordnet.with_senses(senses_beyond(wordnet, written))
    objective = with_more_senses(objective, wordnet, extended, options.encoder, options.work)
    diet = [(treebank, 380), (semcor, 160), (held_out_apart(written)[0], 760)]
    run_stage(objective, Stage("written", second_updates, diet, 0.6, 0), options.work)
    corrected = extended.with_senses(senses_beyond(extended, corrections))
    objective = with_more_senses(objective, extended, corrected, options.encoder, options.work)
    diet = [(treebank, 260), (semcor, 160), (held_out_apart(written)[0], 380), (held_out_apart(corrections)[0], 500)]
    run_stage(objective, Stage("corrections", third_updates, diet, 0.3, 0), options.work)
    export_reader(objective, piece_vocabulary(options.encoder), options.output)

    reader = EnglishReader(options.output)
    for name, as_typed in (("as written", str), ("in lower case", str.lower), ("in capitals", str.upper)):
        print(f"The treebank's development set, {name}: {tree_scores(reader, development, as_typed)}")
    print(f"SemCor, held out: {sense_scores(reader, held_out)}")


def parser() -> ArgumentParser:
    arguments = ArgumentParser(description=__doc__)
    for name, help_text in {
        "treebank": "has *train.conllu and *dev.conllu",
        "semcor": "SemCor 3.0, unpacked",
        "wordnet": "WordNet 3.0's database files, with index.sense",
        "work": "for checkpoints, from which a stopped run goes on",
    }.items():
        arguments.add_argument(f"--{name}", type=Path, required=True, help=help_text)
    arguments.add_argument("-o", "--output", type=Path, required=True)
    arguments.add_argument("--sentences", type=Path, default=Path("recipes/english"), help="written for single senses")
    arguments.add_argument("--encoder", default=ENCODER, help="a BERT, by its name or its folder")
    arguments.add_argument("--lemmas", type=int, default=14_000, help="how many words get senses")
    arguments.add_argument("--updates", type=int, nargs=3, default=(1000, 1000, 350), help="of each stage")
    return arguments


if __name__ == "__main__":
    main(parser().parse_args())

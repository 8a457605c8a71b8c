"""The pace of signing, what it costs in legibility and smoothness, and how well it keeps up with subtitles.

python -m benchmarks.pace [--signers asl-other-signers] [--sentences asl-sentences] [--subtitles FILE...]

Random words are signed in sentences of 8: by the networks alone, at ease, and at the fastest.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glos_core import Generator
from glos_core.model.bundled import model_folder
from glos_core.motion.cues import Cue
from glos_core.motion.motion import Motion
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.request import Request

DIALOGUE = Path(__file__).with_name("dialogue.txt")
WORDS_A_MINUTE, SECONDS_BETWEEN_CUES = 180, 0.1
LONG_AFTER = 2  # seconds after speech has stopped
NAMES = "fs-ANA fs-RUTH fs-MARTIN fs-CHICAGO fs-ELIZABETH fs-CHRISTOPHER"


def dialogue_cues() -> list[Cue]:
    cues, now = [], 0.0
    for line in DIALOGUE.read_text(encoding="utf-8").splitlines()[1:]:
        if line[0].isdigit():
            now += float(line)
        else:
            start, now = now, now + len(line.split()) * 60 / WORDS_A_MINUTE
            cues.append(Cue(line, start, now - SECONDS_BETWEEN_CUES))
    return cues


def share_long_after_speech(motion: Motion) -> float:
    """The share of signs that start when nobody has spoken for LONG_AFTER seconds. An early sign is not one."""
    starts = [(sign.start / motion.fps, motion.cues[sign.cue or 0]) for sign in motion.signs]
    spoken_until = (max(cue.end for cue in motion.cues if cue.start <= max(time, its.start)) for time, its in starts)
    return float(np.mean([time > end + LONG_AFTER for (time, _), end in zip(starts, spoken_until, strict=True)]))


def signed(generator: Generator, sentences: Sequence[str], is_hurried: bool) -> list[Motion]:
    """Typed sentences. A cue that lasts no time is signed at the fastest."""
    contents = [{"cues": [Cue(text, 2, 2)]} if is_hurried else {"text": text} for text in sentences]
    return generator.answer_all([Request(glosses=True, **content) for content in contents])


def signs_a_second(motions: Sequence[Motion]) -> float:
    """From the start of each sentence's first sign to the start of its last."""
    seconds = sum((motion.signs[-1].start - motion.signs[0].start) / motion.fps for motion in motions)
    return sum(len(motion.signs) - 1 for motion in motions) / seconds


def letters_a_second(motion: Motion) -> float:
    letters = sum(len(sign.gloss.removeprefix("fs-")) for sign in motion.signs)
    return letters * motion.fps / sum(sign.end - sign.start for sign in motion.signs)


def report_subtitles(name: str, motion: Motion) -> None:
    words = sum(len(cue.text.split()) for cue in motion.cues)
    print(
        f"{name}: {len(motion.signs) / words:.2f} signs a word. At worst a cue starts "
        f"{max(cue.late for cue in motion.cues):.1f} s late, and ends {max(cue.overrun for cue in motion.cues):.1f} s "
        f"late. {share_long_after_speech(motion):.1%} of signs come over {LONG_AFTER} s after speech has stopped."
    )


def report_words(generator: Generator, signers: Path, sentences: Path | None, count: int) -> None:
    # These need PyTorch, which the rest does not.
    from glos_training.evaluation.fluency import fluent_range, wrist_dynamics
    from glos_training.evaluation.judges import Judges, read_hands
    from glos_training.evaluation.signs import EPOCHS
    from glos_training.evaluation.systems import generated, random_sentences
    from glos_training.landmarks.front_view import hands_from_front, per_sign, places

    recogniser, skeleton = Judges(read_hands(signers), EPOCHS).recogniser, generator.info.skeleton
    known = [SignSpec(word) for word in recogniser.words if word in generator.info.vocabulary]
    specs = random_sentences(known, 8, 0)[: count // 8]
    texts = [" ".join(spec.gloss for spec in sentence) for sentence in specs]
    glosses = [spec.gloss for sentence in specs for spec in sentence]
    for name, motions in {
        "The networks alone": generated(generator, specs, 0),
        "At ease": signed(generator, texts, is_hurried=False),
        "Fastest": signed(generator, texts, is_hurried=True),
    }.items():
        hands = per_sign(motions, [hands_from_front(motion, skeleton) for motion in motions])
        ranks = recogniser.ranks(hands, glosses)
        jerks = []
        for motion in motions:
            jerk = wrist_dynamics(places(motion, skeleton, ["right_wrist"])[:, 0, :2], motion.fps)[:, 2]
            first, last = motion.signs[0], motion.signs[-1]
            jerks.append(jerk[first.start - first.rise : last.end + last.fall])
        print(
            f"{name}: {signs_a_second(motions):.2f} signs a second, top-5 {np.mean(ranks < 5):.1%} of {len(ranks)}, "
            f"jerk {np.concatenate(jerks).mean():.1f}"
        )
    if sentences:
        low, _, high = fluent_range(sentences, skeleton)["jerk"]
        print(f"Nine recorded sentences in ten have a jerk of {low:.1f} to {high:.1f}")


def main(model: Path | None, signers: Path | None, sentences: Path | None, subtitles: list[Path], words: int) -> None:
    generator = Generator(model)
    at_ease, fastest = (letters_a_second(signed(generator, [NAMES], hurried)[0]) for hurried in (False, True))
    print(f"Letters a second: {at_ease:.1f} at ease, and {fastest:.1f} at the fastest")
    report_subtitles(DIALOGUE.name, generator.generate(cues=dialogue_cues()))
    for path in subtitles:
        report_subtitles(path.name, generator.generate(script=path))
    if signers:
        report_words(generator, signers, sentences, words)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    parser.add_argument("--signers", type=Path)
    parser.add_argument("--sentences", type=Path)
    parser.add_argument("--subtitles", type=Path, nargs="*", default=[])
    parser.add_argument("--words", type=int, default=400)
    main(**vars(parser.parse_args()))

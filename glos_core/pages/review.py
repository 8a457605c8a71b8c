"""The review page: a take with its script, and the other variants and senses of its signs."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import Cancelled, GlosError
from ..language.glosses import TYPED_MARKS, write_typed
from ..language.word_signs import signs_by_word
from ..model.language import signed_language
from ..motion.cues import LeftOut
from ..motion.motion import TIMELINE_VERSION, Motion
from ..motion.sentences import ScriptSentence, signs_by_sentence
from ..motion.signer import Signer
from ..motion.spec import INFLECTIONS, LEFT, MOODS, MOUTH_SHAPES, PLACES, RIGHT, SPEC_FIELDS, Sign, SignSpec
from ..pipeline.cue_manner import CueManners
from ..pipeline.sampling import Progress
from ..scripts.formats.timeline import REVIEW_VERSION
from .choices import Choice, choices_for
from .clips import Performer, Phrase
from .document import write_page
from .lookup import meanings_of
from .packing import Footage

SCRIPTS = ("typed", "work", "cutting", "english", "drawers", "cards", "review")
SLOWEST_FPS, FASTEST_FPS = 23, 30  # at which a take is stored. The player draws the frames between
MOST_CLIPS_IN_CONTEXT = 4000  # beyond this, one plain clip of each sign serves wherever it stands
MANNERS = (*TYPED_MARKS, *INFLECTIONS, *MOUTH_SHAPES, f"as-{LEFT}", f"as-{RIGHT}")  # that may follow a '+'
Sentences = Sequence[tuple[ScriptSentence, list[Sign]]]


def write_review(
    path: Path, motion: Motion, signer: Signer, performer: Performer | None, progress: Progress = lambda _: None
) -> list[str]:
    """Write the page, and return notes for the user. Without a `performer`, it offers no variants or senses."""
    if not motion.signs:
        raise GlosError("There are no signs to review: generate a sentence first.")
    if not SLOWEST_FPS <= motion.fps <= FASTEST_FPS:
        motion = motion.retimed(FASTEST_FPS)
    footage, notes = Footage(), []
    footage.add(motion)
    sentences = signs_by_sentence(motion.signs, motion.sentences)
    words = [[tuple(word) for word in signs_by_word(signs)] for _, signs in sentences]
    choices = {word: choices_for(_specs(word), performer) for sentence in words for word in sentence}
    clips: dict[Choice, Sequence[Sign]] = {}
    try:
        offered = [choice for of_word in choices.values() for choice in of_word]
        clips = _clips(offered, performer, footage, motion.fps, progress)
    except Cancelled:
        raise
    except GlosError as error:  # the take is still worth reviewing
        choices = {word: [] for word in choices}
        notes.append(f"The page offers no other variants or senses. {error}")

    manners = CueManners(motion)
    data: dict[str, Any] = {
        "title": path.stem,
        "takeFrames": len(motion),
        "timeline": _empty_timeline(motion),
        "sentences": [
            {
                "record": sentence.to_json(),
                "leftOut": [vars(piece) for piece in left_out],
                "words": [_word_json(word, choices[word], clips, manners) for word in sentence_words],
            }
            for (sentence, _), sentence_words, left_out in zip(
                sentences, words, _left_out(motion, sentences), strict=True
            )
        ],
    }
    glosses = {sign.gloss for sign in motion.signs} | {sign.gloss for choice in clips for sign in choice.signs}
    data |= {
        "id": hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24],  # under which a browser keeps the work
        "notes": motion.notes,
        "meanings": {
            gloss: text for gloss, text in meanings_of(signed_language(motion.language)).items() if gloss in glosses
        },
        "variants": dict(performer.variants) if performer else None,
        "typing": {"places": PLACES, "moods": MOODS, "manners": MANNERS},
        "footage": footage.packed_with(signer.mesh()),
    }
    write_page(path, "review", SCRIPTS, path.stem, motion.provenance.with_credits(footage.credits), data)
    return notes


def _specs(signs: Sequence[Sign]) -> Phrase:
    return tuple(SignSpec(sign.gloss, **{name: getattr(sign, name) for name in SPEC_FIELDS}) for sign in signs)


def _clips(
    choices: Sequence[Choice], performer: Performer | None, footage: Footage, fps: float, progress: Progress
) -> dict[Choice, Sequence[Sign]]:
    """Add each choice's new signs to the footage, and return them with their frames there."""
    if not (performer and (choices := [choice for choice in choices if choice.new])):
        return {}
    in_context = len({choice.clip_phrase(True) for choice in choices}) <= MOST_CLIPS_IN_CONTEXT
    phrases = list(dict.fromkeys(choice.clip_phrase(in_context) for choice in choices))
    made = {}
    for phrase, clip in zip(phrases, performer.clips(phrases, fps), strict=True):
        first_frame = footage.add(clip)
        made[phrase] = [sign.moved(first_frame) for sign in clip.signs]
        progress(len(made) / len(phrases))
    return {choice: made[choice.clip_phrase(in_context)] for choice in choices}


def _word_json(
    word: Sequence[Sign], choices: Sequence[Choice], clips: Mapping[Choice, Sequence[Sign]], manners: CueManners
) -> Any:
    def sign_json(spec: SignSpec, played: Sign) -> dict[str, Any]:
        return _sign_json(manners.removed(spec, spec.cue), played)

    offered = []
    for choice in choices:
        played = [*word[: choice.new.start], *clips.get(choice, ())]
        played += word[len(played) : len(choice.signs)]
        offered.append({"kind": choice.kind, "signs": list(map(sign_json, choice.signs, played))})
    return {"signs": list(map(sign_json, word, word)), "choices": offered}


def _sign_json(spec: SignSpec, played: Sign) -> dict[str, Any]:
    """spec: the fields that a saved review needs. typed: with any punctuation after it. frames: in the footage."""
    fields = {name: getattr(spec, name) for name in SPEC_FIELDS if name not in ("tokens", "sentence", "words")}
    given = {name: value for name, value in fields.items() if value != getattr(SignSpec, name)}
    typed, _, punctuation = write_typed([spec]).partition(" ")
    return {
        "spec": {"gloss": spec.gloss, "words": spec.words, **given},
        "typed": typed,
        "punctuation": punctuation or ("." if spec.ends_sentence else ""),
        "frames": (played.start, played.end),
        "source": played.source,
    }


def _empty_timeline(motion: Motion) -> dict[str, Any]:
    """All of a saved review but its sentences and their signs."""
    timeline = motion.timeline()
    kept = {key: timeline[key] for key in ("fps", "language", "cues", "left_out", "provenance")}
    return {"version": TIMELINE_VERSION, **kept, "review": {"version": REVIEW_VERSION}}


def _left_out(motion: Motion, sentences: Sentences) -> list[list[LeftOut]]:
    """For each sentence, what was left out from its first cue or line until the next sentence's."""
    cue_starts = {index: cue.start for index, cue in enumerate(motion.cues)}
    starts = [cue_starts.get(signs[0].cue or 0, sentence.line or 0) for sentence, signs in sentences]
    pieces: list[list[LeftOut]] = [[] for _ in sentences]
    for piece in motion.left_out:
        last = max(bisect_right(starts, (piece.time if motion.cues else piece.line) or 0) - 1, 0)
        sharing = range(starts.index(starts[last]), last + 1)  # several sentences may begin on one line
        pieces[next((index for index in sharing if piece.text in sentences[index][0].text), sharing[0])].append(piece)
    return pieces

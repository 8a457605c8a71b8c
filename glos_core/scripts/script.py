"""The records of a script, as a format's reader lays it out and as it is finally read."""

from dataclasses import dataclass, field

from ..errors import GlosError
from ..motion.cues import Cue, LeftOut
from ..motion.sentences import ScriptSentence
from ..motion.spec import SignSpec


@dataclass
class Line:
    """One line of text, without its format's markup.

    number: its line in the file, from 1. In subtitles it is the line of its cue's times.
    opens_block: it opens a heading, an item or a speaker's turn, so that no sentence runs on into it.
    after_blank: a blank line stands before it, which a sentence crosses only if it plainly goes on.
    is_item: it has a list's marker.
    opens_passage: a sentence that begins with it begins a new passage.
    caption: the subtitle that shows it.
    """

    text: str
    number: int | None = None
    opens_block: bool = False
    after_blank: bool = False
    is_item: bool = False
    opens_passage: bool = False
    speaker: str = ""
    caption: "Caption | None" = field(default=None, repr=False)

    def left_out(self, text: str, kind: str) -> LeftOut:
        """A record that `text`, a part of this line, is not signed."""
        return LeftOut(text, kind, self.number, self.caption.start if self.caption else None)


@dataclass(eq=False)
class Caption:
    """A subtitle as it is shown, with its sounds and labels. Times are in seconds."""

    start: float
    end: float
    lines: list[Line]
    mood: str = ""
    mood_strength: float = 1


@dataclass(frozen=True)
class SheetPart:
    """One or more rows of a sheet, which share no sentence with any other.

    line, id: those of its first row.
    cues: in a timed sheet, the index of each row's cue.
    signs: as GLOS wrote them. Their `sentence` counts in `sentences`.
    typed: each row's glosses, if any of them have been retyped.
    english: its text, if that is to be glossed anew.
    language: the code of its signed language, if the sheet tells it.
    signed_by: the name of the model that signed it, likewise.
    """

    line: int
    id: str
    cues: tuple[int, ...]
    signs: tuple[SignSpec, ...]
    sentences: tuple[ScriptSentence, ...]
    typed: tuple[str, ...] = ()
    english: str = ""
    language: str = ""
    signed_by: str = ""


@dataclass
class Page:
    """What a format's reader gives: `lines` of prose, or `captions`, or a timeline's `signs` and all that they name.

    row_ids: in a table of lines, each row's id by the `number` of its lines.
    parts: a sheet's, which name its `cues`.
    signed_by: the name of the model that signed a timeline.
    """

    lines: list[Line] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    signs: list[SignSpec] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sentences: list[ScriptSentence] = field(default_factory=list)
    row_ids: dict[int, str] = field(default_factory=dict)
    parts: list[SheetPart] = field(default_factory=list)
    signed_by: str = ""


@dataclass(frozen=True)
class Utterance:
    """A whole sentence, however many lines or cues it spans. With typed glosses it is a line or a cue.

    line: where it begins in the file.
    cues: in subtitles, the index of the cue that shows each of its words.
    opens_passage: a blank line stands before it or, in subtitles, a long silence.
    """

    text: str
    line: int | None = None
    cues: tuple[int, ...] = ()
    opens_passage: bool = False


@dataclass(frozen=True)
class Script:
    """What is to be signed: `utterances` that are yet to be glossed, or the `signs` of a plan.

    paragraphs: the utterances, in runs that share no line or cue with another. Each makes one clip.
    sentences: those that a plan's signs name.
    row_ids: in a table of lines, each row's id by the `line` of its utterances. Each row makes one clip.
    parts: a sheet's. Its utterances are those of the parts that are to be glossed anew, and have their lines.
    signed_by: the name of the model that last signed the plan, if that is known.
    """

    paragraphs: tuple[tuple[Utterance, ...], ...] = ()
    signs: tuple[SignSpec, ...] = ()
    cues: tuple[Cue, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    sentences: tuple[ScriptSentence, ...] = ()
    row_ids: dict[int, str] = field(default_factory=dict)
    parts: tuple[SheetPart, ...] = ()
    signed_by: str = ""

    @property
    def is_plan(self) -> bool:
        """Whether it says which signs to make, for all of itself or, in a sheet, for some."""
        return bool(self.signs or self.parts)

    @property
    def utterances(self) -> list[Utterance]:
        return [utterance for paragraph in self.paragraphs for utterance in paragraph]

    @property
    def texts(self) -> list[str]:
        return [utterance.text for utterance in self.utterances]

    @property
    def passage_starts(self) -> frozenset[int]:
        """The indices of the utterances that begin a new passage."""
        return frozenset(index for index, utterance in enumerate(self.utterances) if utterance.opens_passage)

    @property
    def text(self) -> str:
        """All that it says."""
        if self.parts:
            said = (
                [sentence.text for sentence in part.sentences if sentence.text]
                or part.typed
                or [sign.gloss for sign in part.signs]
                for part in self.parts
            )
            return " ".join(text for texts in said for text in texts)
        return " ".join(self.texts or [sign.gloss for sign in self.signs])

    def check_not_empty(self) -> None:
        if self.paragraphs or self.is_plan:
            return
        if not self.left_out:
            raise GlosError("There is nothing to sign: type a sentence.")
        first = self.left_out[0]
        shown = "".join(filter(str.isprintable, first.text[:20]))
        raise GlosError(f"There is nothing to sign without the {first.kind} '{shown}', which is left out: add words.")

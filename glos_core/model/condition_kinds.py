"""The kinds of condition that a denoiser can be trained on (paper, section 4.2 and Table 1).

Other code asks a model's `config.condition_kind` what it needs and what it can do. It never compares the kind's name.
"""

from dataclasses import dataclass

from .track import Track


@dataclass(frozen=True)
class ConditionKind:
    """What one kind of condition is made of. `name` is its setting in model.json.

    has_sign_vectors: each sign has vectors, which hold its motion.
    encodes_signs: those are the codec's codes of that motion. They need no training, and no text goes with them.
    embeds_sentences: one embedding stands for a whole sentence, in place of one for each gloss.
    needs_text: that embedding is of the spoken language's text, so glosses alone cannot be signed or learnt from.
    """

    name: str
    has_sign_vectors: bool = False
    encodes_signs: bool = False
    embeds_sentences: bool = False
    needs_text: bool = False

    @property
    def can_invent(self) -> bool:
        """Whether a gloss that training never saw can be signed, from its text embedding alone."""
        return not self.has_sign_vectors

    @property
    def can_be_taught(self) -> bool:
        """Whether a sign can be added to a trained model without changing any other."""
        return self.has_sign_vectors

    @property
    def has_transitions(self) -> bool:
        """Whether the steps between two signs are a span of their own. In the paper they belong to the two signs."""
        return self.has_sign_vectors

    @property
    def needs_text_encoder(self) -> bool:
        """Whether the trained model may need its text encoder again, for a sentence or an invented sign."""
        return self.can_invent or self.embeds_sentences

    @property
    def learns_from_takes(self) -> bool:
        """Whether a recording of a single sign teaches the model that sign."""
        return not self.embeds_sentences

    def sentence_texts(self, text: str, glosses_as_words: str) -> list[str]:
        """What the text encoder reads for a sentence as a whole: one text, or none if each gloss is embedded alone."""
        if not self.embeds_sentences:
            return []
        return [text if self.needs_text else glosses_as_words]

    def sentence_track(self, track: Track, sentence_row: int) -> Track:
        """One sentence's track as this kind reads it. `sentence_row` is the row of the sentence's embedding."""
        return track.with_one_embedding(sentence_row) if self.embeds_sentences else track


LEARNED = ConditionKind("learned", has_sign_vectors=True)
ENCODED = ConditionKind("encoded", has_sign_vectors=True, encodes_signs=True)
REPEATED = ConditionKind("repeated")
SENTENCE_GLOSSES = ConditionKind("sentence-glosses", embeds_sentences=True)
SENTENCE_TEXT = ConditionKind("sentence-text", embeds_sentences=True, needs_text=True)
CONDITION_KINDS = {kind.name: kind for kind in (LEARNED, ENCODED, REPEATED, SENTENCE_GLOSSES, SENTENCE_TEXT)}

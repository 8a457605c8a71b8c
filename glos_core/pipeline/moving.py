"""Moving a plan to another model than the one that signed it."""

from collections.abc import Sequence
from dataclasses import replace

from ..language.lexicon import Lexicon
from ..motion.provenance import Credit
from ..motion.spec import SignSpec
from ..scripts.script import Script
from .notes import some_of


def for_model(script: Script, signer: Credit, lexicon: Lexicon) -> Script:
    """The script as the model `signer` can sign it. If another model signed it, notes say what has changed."""
    earlier = (script.signed_by, *(part.signed_by for part in script.parts))  # a sheet's rows may be of several
    if not (others := [model for model in earlier if model not in ("", signer.model)]):
        return script
    signs = [*script.signs, *(sign for part in script.parts for sign in part.signs)]
    notes = [f"This was signed by {some_of(others)}, and is now signed by {signer}"]
    if spelled := [sign.gloss for sign in signs if not sign.spelled and lexicon.resolved(sign).spelled]:
        notes.append(f"This model has no sign for {some_of(spelled)}, which it spells.")
    if varied := [sign.typed() for sign in signs if sign.variant > 1]:
        notes.append(f"Each model has its own variants: look at {some_of(varied)} again.")
    return replace(
        script,
        signs=_with_known_variants(script.signs, lexicon),
        parts=tuple(replace(part, signs=_with_known_variants(part.signs, lexicon)) for part in script.parts),
        notes=(*script.notes, *notes),
    )


def _with_known_variants(signs: Sequence[SignSpec], lexicon: Lexicon) -> tuple[SignSpec, ...]:
    """A variant that the model lacks becomes the first."""
    return tuple(
        replace(sign, variant=1) if sign.variant > 1 and lexicon.fault(lexicon.resolved(sign)) else sign
        for sign in signs
    )

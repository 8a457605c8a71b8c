"""The face, the head and the trunk, laid over what the networks made. docs/face.md describes them."""

from .finish import with_face

__all__ = ["with_face"]

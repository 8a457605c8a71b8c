"""Where the signer and the captions lie in a picture."""

from dataclasses import dataclass

from PIL import Image

from ..delivery import Delivery
from .options import Size
from .pixels import Overlay

MARGIN, FONT_SIZE = 0.03, 0.048  # of the picture's shorter side
SMALLEST_FONT = 9  # pixels
LONGEST_LINE, SHORTEST_LINE = 26, 14  # in font sizes. The longest holds about 50 letters


@dataclass(frozen=True)
class Layout:
    """Where the square inset and the captions lie on the footage, in even numbers of pixels."""

    side: int
    left: int
    top: int
    caption_middle: int
    caption_bottom: int
    caption_width: int

    @classmethod
    def of(cls, size: Size, delivery: Delivery, is_cut_out: bool) -> "Layout":
        (width, height), side = size, even(delivery.inset * min(size))
        margin = margin_for(size)
        gap = min(margin, even((min(size) - side) / 2 - 0.5))
        is_right, is_low = delivery.corner.endswith("right"), delivery.corner.startswith("bottom")
        left = width - gap - side if is_right else gap
        top = height - gap - side if is_low else gap
        if is_cut_out and is_low:  # the body goes on below the picture, and must not end in mid-air
            top = height - side
        beside = width - side - gap - 2 * margin
        if top + side < 0.75 * height:
            return cls(side, left, top, width // 2, height - margin, width - 2 * margin)
        if beside < SHORTEST_LINE * font_size_for(size) and top > 0.25 * height:
            return cls(side, left, top, width // 2, top - margin, width - 2 * margin)
        beside = min(max(beside, width // 3), LONGEST_LINE * font_size_for(size))
        # The captions are as near the picture's middle as the inset allows.
        from_inset = max(side + gap + margin + beside // 2, width // 2)
        return cls(side, left, top, width - from_inset if is_right else from_inset, height - margin, beside)

    def caption(self, picture: Image.Image) -> Overlay:
        left, top = self.caption_middle - picture.width / 2, self.caption_bottom - picture.height
        return Overlay(picture, max(even(left), 0), max(even(top), 0))


def font_size_for(size: Size) -> int:
    return max(round(FONT_SIZE * min(size)), SMALLEST_FONT)


def margin_for(size: Size) -> int:
    return even(MARGIN * min(size))


def even(pixels: float) -> int:
    return 2 * round(pixels / 2)

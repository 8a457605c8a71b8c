"""Captions as pictures: white text on a dark plate, wrapped to the room that there is."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .captions import Caption

FONT = Path(__file__).parents[2] / "data" / "video" / "Inter.woff2"
# For the letters that it lacks, after Blender's fonts. Pillow looks for these in the system's folders.
SYSTEM_FONTS = ("NotoSansCJK-Regular.ttc", "msyh.ttc", "Hiragino Sans GB.ttc", "DejaVuSans.ttf", "seguisym.ttf")
NO_LETTER = "\U0010ffff"  # which every font draws as it draws a letter that it lacks
MOST_LINES = 2  # at once. A longer caption is shown in parts
LINE_HEIGHT, PADDING = 1.3, 0.35  # of the font's size
OVERSIZE = 3  # letters are drawn so much larger, as whole pixels between them would space them unevenly
PLATE = (0, 0, 0, 200)

Font = ImageFont.FreeTypeFont


class Lettering:
    """The captions of a video.

    height: that of the tallest caption, in pixels.
    missing: the letters that no font has.
    """

    def __init__(self, captions: Sequence[Caption], font_size: int, width: int, blender_fonts: str = "") -> None:
        self._font_size, self._padding = font_size, round(PADDING * font_size)
        self._line_height, self._line_width = round(LINE_HEIGHT * font_size), width - 2 * self._padding
        self._fonts = [ImageFont.truetype(FONT, OVERSIZE * font_size)]
        self._spare_fonts = _spare_fonts(blender_fonts, OVERSIZE * font_size)
        self._letter_fonts: dict[str, Font] = {}
        self.missing: list[str] = []
        self._pages = [page for caption in captions for page in self._paged(caption)]
        self._starts = [page.start for page in self._pages]
        self.height = max((self._height_of(page.text) for page in self._pages), default=0)

    def text_at(self, seconds: float) -> str:
        """Return the lines that are shown at this time."""
        seconds += 1e-6  # a caption that starts on a frame is shown in it
        number = bisect_right(self._starts, seconds) - 1
        return self._pages[number].text if number >= 0 and seconds < self._pages[number].end else ""

    def picture(self, text: str) -> Image.Image:
        """Return the lines on their plate, which has an even width and height."""
        lines = text.split("\n")
        width = round(max(map(self._length, lines))) + 2 * self._padding
        plate = Image.new("RGBA", (width + width % 2, self._height_of(text)), PLATE)
        letters = Image.new("L", (OVERSIZE * plate.width, OVERSIZE * plate.height))
        for row, line in enumerate(lines):
            x = OVERSIZE * (plate.width - self._length(line)) / 2
            baseline = OVERSIZE * (self._padding // 2 + row * self._line_height + self._font_size)
            for font, run in self._runs(line):
                ImageDraw.Draw(letters).text((x, baseline), run, 255, font, anchor="ls")
                x += font.getlength(run)
        plate.paste("white", mask=letters.reduce(OVERSIZE))
        return plate

    def _height_of(self, text: str) -> int:
        height = (text.count("\n") + 1) * self._line_height + self._padding
        return height + height % 2

    def _paged(self, caption: Caption) -> Iterator[Caption]:
        """Wrap a caption. If it needs several pages, they share its time as they share its letters."""
        text = unicodedata.normalize("NFC", caption.text)
        words = "".join(letter for letter in text if letter.isprintable() or letter.isspace()).split()
        lines = self._wrapped(words)
        pages = ["\n".join(lines[first : first + MOST_LINES]) for first in range(0, len(lines), MOST_LINES)]
        start = caption.start
        for page in pages:
            seconds = (caption.end - caption.start) * len(page) / sum(map(len, pages))
            yield Caption(start, start + seconds, page)
            start += seconds

    def _wrapped(self, words: Sequence[str]) -> list[str]:
        """Break lines between words, and within a word only if it is longer than a line."""
        lines, width = list[str](), self._line_width
        for word in words:
            if lines and self._length(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            elif self._length(word) <= width:
                lines.append(word)
            else:
                lines.append(word[0])
                for letter in word[1:]:
                    if self._length(lines[-1] + letter) > width:
                        lines.append("")
                    lines[-1] += letter
        return lines

    def _length(self, line: str) -> float:
        return sum(font.getlength(run) for font, run in self._runs(line)) / OVERSIZE

    def _runs(self, line: str) -> list[tuple[Font, str]]:
        """Split a line where its font changes."""
        runs: list[tuple[Font, str]] = []
        for letter in line:
            if letter not in self._letter_fonts:
                self._letter_fonts[letter] = self._font_with(letter)
            font = self._letter_fonts[letter]
            runs.append((font, runs.pop()[1] + letter if runs and runs[-1][0] is font else letter))
        return runs

    def _font_with(self, letter: str) -> Font:
        for font in self._fonts:
            if letter.isascii() or _has_letter(font, letter):
                return font
        for font in self._spare_fonts:
            self._fonts.append(font)
            if _has_letter(font, letter):
                return font
        self.missing.append(letter)
        return self._fonts[0]


def _has_letter(font: Font, letter: str) -> bool:
    return bytes(font.getmask(letter)) != bytes(font.getmask(NO_LETTER))


def _spare_fonts(blender_fonts: str, size: int) -> Iterator[Font]:
    """Open Blender's fonts and then the system's, one at a time."""
    files = sorted(Path(blender_fonts).glob("Noto*")) if blender_fonts else []
    if not files and (module := find_spec("bpy")) and module.origin:
        files = sorted(Path(module.origin).parent.glob("*/datafiles/fonts/Noto*"))
    for file in (*map(str, files), *SYSTEM_FONTS):
        with suppress(OSError):
            yield ImageFont.truetype(file, size)

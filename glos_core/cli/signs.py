"""`glos signs`."""

import sys
from argparse import Namespace

from ..errors import GlosError
from ..files import check_writable, replacing
from ..library.contents import NO_LIBRARY
from ..library.folder import read_library
from ..motion.signer import Signer
from ..pages.dictionary import description, listing, sources_of, write_dictionary
from ..pages.local import performer_of
from ..pages.lookup import Dictionary
from ..pipeline.generator import Generator
from ..pipeline.request import Request


def signs(options: Namespace) -> None:
    if options.output:
        if options.output.suffix.lower() != ".html":
            raise GlosError(f"The dictionary is a page, and {options.output.name} is not: end its name with .html.")
        check_writable(options.output)
    generator, search = Generator(options.model, options.device, signs=options.signs), " ".join(options.words)
    performer = performer_of(generator, Request("a", left_handed=options.left_handed))
    sources = sources_of(generator.lexicon().vocabulary)
    library = read_library(options.signs) if options.signs else NO_LIBRARY
    dictionary = Dictionary(performer.variants, generator.info.language, library)
    matches = dictionary.search(search)
    if search and not matches:
        raise GlosError(f"No sign means {search[:40]!r}: try a word like it, or fingerspell it.")
    if options.output:
        with replacing(options.output) as draft:
            signer = Signer(options.signer, options.skin)
            count = write_dictionary(draft, dictionary, sources, performer, signer, search, _show_progress)
        print(f"Wrote {options.output}: {count:,} {'sign' if count == 1 else 'signs'}.", file=sys.stderr)
    elif search:
        print(*("\n".join(description(match, dictionary, sources)) for match in matches), sep="\n\n")
    else:
        print(*listing(dictionary, sources), sep="\n")
    print(f"The signs are those of {generator.credit}", file=sys.stderr)


def _show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"Signing: {share:.0%}", end="\r", file=sys.stderr)

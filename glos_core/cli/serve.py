"""`glos serve`."""

import os
import sys
from argparse import Namespace

from ..backend.protocol import READY, is_sendable
from ..backend.server import Backend
from ..backend.token import server_token
from ..errors import GlosError
from ..pipeline.generator import Generator
from ..processes import when_input_closes


def serve(options: Namespace) -> None:
    """Load the model, print the backend's address, and answer requests until stopped."""
    token, source = (sys.stdin.readline().strip(), "standard input") if options.token_from_input else server_token()
    if not is_sendable(token):
        raise GlosError(f"The token in {source} must be one line of ASCII: change it.")
    generator = Generator(
        options.model,
        options.device,
        signs=options.signs,
        translator=options.translator,
        translator_model=options.translator_model,
        translator_key=sys.stdin.readline().strip() if options.translator_key_from_input else None,
    )
    with Backend(generator, token, options.host, options.port) as backend:
        generator.load()  # now, so that the first request is as quick as the rest
        if options.until_input_closes:
            when_input_closes(lambda: os._exit(0))
        print(f"Clients need the token in {source}", file=sys.stderr)
        print(READY + backend.address, flush=True)
        backend.serve_forever()

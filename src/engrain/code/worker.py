"""The program of a worker process: frames of source in, frames of extractions out."""

from __future__ import annotations

import gc
import signal
import sys
from functools import cache

from msgspec.msgpack import Decoder, encode

from engrain.base.frames import read_frame, write_frame
from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES


@cache
def _extractor(language: str) -> Extractor:
    return Extractor(LANGUAGES[language])


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, by closing our input
    gc.set_threshold(50_000)  # a file makes many short-lived objects and few cycles
    requests = Decoder(tuple[str, bytes])
    write_frame(sys.stdout.buffer, b"")  # ready
    while (request := read_frame(sys.stdin.buffer)) is not None:
        language, source = requests.decode(request)
        try:
            reply = _extractor(language).extract(source)
        except Exception as error:  # one file must not cost the others
            reply = f"the parser failed: {type(error).__name__}"
        write_frame(sys.stdout.buffer, encode(reply))


if __name__ == "__main__":
    main()

"""The program of a worker process: a frame of tasks in, a frame of their results out."""

from __future__ import annotations

import gc
import signal
import sys
from functools import cache

from msgspec.msgpack import Decoder, encode

from engrain.base.frames import read_frame, write_frame
from engrain.code.documents.markups import MARKUPS
from engrain.code.documents.reader import read_document
from engrain.code.extraction import Extraction
from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES
from engrain.code.linker import Linker
from engrain.code.tasks import Extract, Link, Load


@cache
def extractor(language: str) -> Extractor:
    return Extractor(LANGUAGES[language])


def extract(task: Extract) -> Extraction | str:
    if task.language in MARKUPS:
        return read_document(task.language, task.source)
    return extractor(task.language).extract(task.source)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, by closing our input
    gc.disable()  # a file's objects are all young until it is done, so collect between files
    requests: Decoder[list[Extract | Link] | Load] = Decoder(list[Extract | Link] | Load)
    linker = Linker({}, {})
    write_frame(sys.stdout.buffer, b"")  # ready
    while (frame := read_frame(sys.stdin.buffer)) is not None:
        request = requests.decode(frame)
        del frame  # it may be the whole project
        if isinstance(request, Load):
            linker = Linker(request.files, request.manifests)
            continue
        results: list[object] = []
        for task in request:
            try:
                if isinstance(task, Link):
                    results.append(linker.link(task.path))
                else:
                    results.append(extract(task))
            except Exception as error:  # one file must not cost the others
                results.append(f"the parser failed: {type(error).__name__}")
            gc.collect(0)
        write_frame(sys.stdout.buffer, encode(results))


if __name__ == "__main__":
    main()

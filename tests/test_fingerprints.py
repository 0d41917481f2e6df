import json
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engrain import EngrainError, Fingerprint, diff, fingerprint_context

TEXT = "intro\n## A\n- one\n| more\n- two\n\n## B\nthree\n"


def test_hashes_are_of_the_exact_bytes():
    fingerprint = fingerprint_context(TEXT)
    assert fingerprint.sha256 == sha256(TEXT.encode()).hexdigest()
    assert list(fingerprint.layers) == ["(preamble)", "A", "B"]
    assert fingerprint.layers["B"] == sha256(b"## B\nthree").hexdigest()


@pytest.mark.parametrize(
    ("after", "reordered", "summary"),
    [
        (TEXT, False, "identical"),
        (TEXT.replace("three", "four"), False, "changed: B"),
        (TEXT.replace("## B", "## C"), False, "added: C; removed: B"),
        (TEXT + "## B\nagain", False, "added: B (2)"),
        ("intro\n## B\nthree\n\n## A\n- one\n| more\n- two", True, "reordered only: the layers"),
        (
            "intro\n## A\n- two\n- one\n| more\n\n## B\nthree\n",
            True,
            "reordered only: items within A",
        ),
        ("intro\n## A\n- one\n- two\n| more\n\n## B\nthree\n", False, "changed: A"),
        ("intro\n## A\n- two\n- one\n| more\n\n## B\nfour\n", False, "changed: A, B"),
        (TEXT.replace("- two", "\n- two"), False, "changed: A"),
        (TEXT + "\n", False, "the layers are identical; only the bytes around them differ"),
    ],
)
def test_diff(after, reordered, summary):
    found = diff(fingerprint_context(TEXT), fingerprint_context(after))
    assert (found.reordered, found.summary()) == (reordered, summary)
    assert found.identical == (after == TEXT)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_layers_are_found_in_a_file_however_it_was_saved(encoding):
    data = "## Café\r\nx\r\n## B\r\n".encode(encoding)
    fingerprint = fingerprint_context(data)
    assert (fingerprint.order, fingerprint.sha256) == (("Café", "B"), sha256(data).hexdigest())


@given(st.text("## ab(2)\n\r-|") | st.text() | st.binary())
def test_any_text_has_a_fingerprint_that_survives_json(text):
    fingerprint = fingerprint_context(text)
    resorted = json.dumps(json.loads(fingerprint.to_json()), sort_keys=True)
    assert Fingerprint.from_json(resorted.encode("utf-16")) == fingerprint
    assert diff(fingerprint, text).summary() == "identical"


@pytest.mark.parametrize("saved", ["", "[]", '{"sha256": "abc"}', '{"format": 2}', "[" * 10**5])
def test_what_is_not_a_fingerprint_is_refused(saved):
    with pytest.raises(EngrainError, match="Not a saved fingerprint"):
        Fingerprint.from_json(saved)

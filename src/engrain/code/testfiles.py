"""Telling tests from the code that they test, by their paths."""

import re

# A `test` folder inside a package is often a library for testing, as in `django/test/`.
_TEST_PATH = re.compile(r"^test/|(?:^|/)(?:tests/|(?:test_[^/]*|[^/]*_test|tests|conftest)\.\w+$)")


def is_test(path: str) -> bool:
    return _TEST_PATH.search(path) is not None

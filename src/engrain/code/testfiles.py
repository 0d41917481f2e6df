"""Telling tests from the code that they test, by their paths."""

import re

_TEST_PATH = re.compile(
    r"""
      ^(?:test|spec)/
    | (?:^|/) (?:[Tt]ests | __tests__ | __mocks__ | testdata | [^/]+\.\w*Tests?) /
    | (?:^|/) src/ (?:test\w* | [a-z]\w*Test) /               # Maven's and Gradle's source sets
    | ^(?!.*\bsrc/main/) .*/test/ (?!.*\.pyi?$)               # in those it may be a package's name
    | (?:^|/) (?:test_[^/]* | [^/]*[_.](?:test|unittest) | tests | conftest) \.\w+$
    | (?:\.spec\.[cm]?[jt]sx? | _spec\.rb)$
    """,
    re.VERBOSE,
)


def is_test(path: str) -> bool:
    return _TEST_PATH.search(path) is not None


def may_be_run(path: str) -> bool:
    """Python's runners go by a file's name, so its other files among the tests are only helpers."""
    return not path.endswith(".py") or "test" in path.rpartition("/")[2]

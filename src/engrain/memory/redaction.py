"""Taking well-known secrets and card numbers out of a text before it is stored."""

from __future__ import annotations

import re

_TOKEN = r"[A-Za-z0-9_-]"
# Only formats that announce themselves. A guess by entropy would also take commit hashes and ids.
_TOKENS = {
    "AWS key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "GitLab token": rf"gl(?:pat|dt|rt|ptt)-{_TOKEN}{{20,}}",
    "Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "API key": rf"sk-(?:ant-|proj-|svcacct-|admin-|or-){_TOKEN}{{20,}}|sk-[A-Za-z0-9]{{20,}}",
    "Google key": rf"AIza{_TOKEN}{{35}}|ya29\.{_TOKEN}{{30,}}|GOCSPX-{_TOKEN}{{20,}}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "package registry token": rf"npm_[A-Za-z0-9]{{30,}}|pypi-AgE{_TOKEN}{{40,}}",
    "SendGrid key": rf"SG\.{_TOKEN}{{20,}}\.{_TOKEN}{{30,}}",
    "JSON web token": rf"(?<!-)eyJ{_TOKEN}{{8,}}+\.eyJ{_TOKEN}{{4,}}+\.{_TOKEN}*",
}
_KEY_BLOCK = r"[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_ANY_TOKEN = "|".join(f"({pattern})" for pattern in _TOKENS.values())
# A word also starts after an escaped line break, a terminal's colour code or a URL's escape.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=[\[\d]m)|(?<=%[0-9A-Fa-f]{2})"

# A kind (None for any of the tokens), and a pattern whose last matched group is the secret.
_SECRETS = [
    (kind, re.compile(pattern))
    for kind, pattern in [
        # A key that was cut off before its last line is still a key.
        ("private key", rf"(-----BEGIN{_KEY_BLOCK}(?:(?:[^-]|-(?!----))*+-----END{_KEY_BLOCK}"
                        r"|(?:(?:\s|\\[rn])++(?:[A-Za-z0-9+/=]{16,}|[\w-]+: [^\n\\]*))*))"),
        (None, rf"(?=[AGSeghnprswxy])(?:(?<![A-Za-z0-9])|{_AFTER_ESCAPE})(?:{_ANY_TOKEN})"),
        ("AWS key", r"(?:secret_?access_?key|SECRET_ACCESS_KEY|SecretAccessKey)[\"' :=]{1,6}"
                    r"([A-Za-z0-9/+]{40})"),
        ("bearer token", r"earer (?=[\w.~+/-]{0,200}\d)([\w.~+/-]{20,}=*)"),
        ("password", r"uthorization: Basic ([A-Za-z0-9+/]{12,}=*)"),
        ("password", r"://[^\s/:@]{0,200}:(?![$<{*\[]|\d+[?#])([^\s/]{1,200})@"),
    ]
]  # fmt: skip

_DIGIT_GROUPS = re.compile(
    rf"(?=\d)(?:(?<![\w.-])|{_AFTER_ESCAPE})\d{{4,19}}(?:[ \xa0-]\d{{2,6}}){{0,40}}(?!\w|\.\d)",
    re.ASCII,
)
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}"
    r"|(?:35|6[0245])(?:\d{14}|\d{17})"
)


def redact(text: str) -> tuple[str, tuple[str, ...]]:
    """The text with each secret replaced by a note of its kind, and those kinds."""
    found: dict[str, None] = {}

    def note(kind: str) -> str:
        found[kind] = None
        return f"[redacted {kind}]"

    for kind, pattern in _SECRETS:

        def replaced(match: re.Match[str], kind: str | None = kind) -> str:
            group = match.lastindex or 0
            start, end = (edge - match.start() for edge in match.span(group))
            return match[0][:start] + note(kind or list(_TOKENS)[group - 1]) + match[0][end:]

        text = pattern.sub(replaced, text)

    def without_cards(match: re.Match[str]) -> str:
        parts, first = re.split(r"(\D)", match[0]), 0  # groups of digits, and what lies between
        while first < len(parts):
            for last in range(min(first + 8, len(parts) - 1), first - 1, -2):
                # A card is written whole or starts with four digits, where a UUID has eight.
                shaped = last == first or len(parts[first]) == 4
                if shaped and _is_card("".join(parts[first : last + 1 : 2])):
                    parts[first : last + 1] = [note("card number")]
                    break
            first += 2
        return "".join(parts)

    return _DIGIT_GROUPS.sub(without_cards, text), tuple(found)


def _is_card(digits: str) -> bool:
    """An issuer's prefix and length, and Luhn's check digit."""
    if not _ISSUED.fullmatch(digits):
        return False
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0

"""Seeded damage to valid samples: to their bytes, their words, or the JSON that they hold."""

import json
import re

ODD_VALUES = [
    *(None, True, False, 0, 1, 2, 3, 7, -1, 2**31, 2**63, -(2**63) - 1, 10**30, 10**400, 0.5),
    *(1e308, float("nan"), float("inf"), "", " ", "\0", "\ud800", "\n## Facts\n", "é" * 1001),
    *("m1", "e1", "-1", "1e999", "²", "9" * 5000, "../x", "~nobody-here", "{", "[" * 2000, "'"),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "31/02/2026", [], {}, [[]], [{}]),
    *([None], [0], [1, 1], [""], {"": None}, {"type": []}, json.loads("[" * 200 + "]" * 200)),
]
ODD_BYTES = [
    *(b"\0", b"\xff", b"\r", b"\n", b"\t", b"\xef\xbb\xbf", b"\xed\xa0\x80", "\u2028İ²".encode()),
    *(b"\\ud800", b"\\u0000", b"9" * 5000, b"[" * 1200, b"1e999", b"```", b"---\n", b"\\"),
    *(bytes([sign]) for sign in b"\"'`()[]{}<>,;:.*&!#@=|/?$-"),
]
_WORDS = re.compile(rb"\w+|\s+|.", re.DOTALL)


def mangled(data, pick):
    """Most damage leaves the syntax whole, so that it reaches the code behind the parser."""
    documents = _documents(data)
    if documents and pick.random() < 0.8:
        for _ in range(pick.choice([1, 1, 2, 4])):
            _change(documents, pick)
        return "".join(json.dumps(document) + "\n" for document in documents).encode()
    words = _WORDS.findall(data) or [b""]
    for _ in range(pick.choice([1, 1, 2, 4, 8])):
        start, other = pick.randrange(len(words) + 1), pick.randrange(len(words) + 1)
        end = start + pick.choice([0, 1, 1, 1, 3, 20])
        name = [word for word in words[other : other + 9] if word.isalnum()][:1]
        choices = [
            [],
            [pick.choice(ODD_BYTES)],
            name,
            words[other : other + 8],
            words[start:end] * 3,
        ]
        words[start:end] = pick.choice(choices)
    data = b"".join(words)
    return data[: pick.randrange(len(data) + 1)] if pick.random() < 0.1 else data


def _documents(data):
    for parts in ([data], data.splitlines()):
        try:
            return [json.loads(part) for part in parts]
        except (ValueError, RecursionError):
            continue
    return []


def _places(value, depth=0):
    if isinstance(value, dict | list) and depth < 20:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key], depth + 1)


def _change(documents, pick):
    if not (places := list(_places(documents))):
        return
    (holder, key), (other, other_key) = pick.choice(places), pick.choice(places)
    value, chance = holder[key], pick.random()
    if chance < 0.15:
        del holder[key]
    elif chance < 0.3:  # a field or an item that is valid somewhere else
        copy = json.loads(json.dumps(other[other_key]))
        if isinstance(holder, list):
            holder.insert(key, copy)
        else:
            holder[pick.choice([key, str(other_key)])] = copy
    elif chance < 0.6 and isinstance(value, str):
        holder[key] = mangled(value.encode(errors="replace"), pick).decode(errors="replace")
    elif chance < 0.6 and isinstance(value, int):
        holder[key] = pick.randrange(25)
    else:
        holder[key] = json.loads(json.dumps(pick.choice(ODD_VALUES)))

"""Rust."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

DEREF = "<deref>"
"""The key of the `Target` in an `impl Deref`."""

_STILL_SEQUENCE = """as_mut as_mut_slice as_ref as_slice by_ref chain cloned collect copied drain
    filter into_iter iter iter_mut peekable rev skip skip_while step_by take take_while to_vec"""
_ONE_OF_SEQUENCE = """back back_mut find first first_mut front front_mut get get_mut last last_mut
    max max_by max_by_key min min_by min_by_key next next_back nth peek pop pop_back pop_front"""
_CONTENT_OF_BOX = """borrow borrow_mut expect get_mut get_or_insert get_or_insert_with into_inner
    lock or_default or_insert or_insert_with read unwrap unwrap_or unwrap_or_default unwrap_or_else
    write"""
_STILL_BOX = """as_deref as_deref_mut as_mut as_ref cloned context copied filter map_err ok ok_or
    ok_or_else or or_else replace take try_lock upgrade with_context"""

LANGUAGES = (
    Language(
        name="Rust",
        suffixes=(".rs",),
        syntax="rust.syntax:RustSyntax",
        resolver="rust.crates:RustResolver",
        manifests=("Cargo.toml",),
        declares_locals=True,
        delegate=DEREF,
        free_names=True,
        container_members={
            SEQUENCE: yielding((), "remove swap_remove")
            | yielding((SEQUENCE,), _STILL_SEQUENCE)
            | yielding((BOX,), _ONE_OF_SEQUENCE),
            MAPPING: yielding((BOX,), "entry get get_mut insert remove")
            | yielding((SEQUENCE,), "into_values values values_mut"),
            BOX: yielding((), _CONTENT_OF_BOX)
            | yielding((BOX,), _STILL_BOX)
            | yielding((SEQUENCE,), "into_iter iter iter_mut"),
        },
        container_callbacks={
            *("all", "and_then", "any", "filter", "filter_map", "find", "find_map", "flat_map"),
            *("for_each", "inspect", "is_ok_and", "is_some_and", "map", "max_by_key"),
            *("min_by_key", "position", "retain", "skip_while", "sort_by", "sort_by_key"),
            *("take_while", "try_for_each"),
        },
    ),
)

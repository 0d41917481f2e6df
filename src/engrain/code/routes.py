"""Routes: how a file says what an expression means without knowing any other file.

A route is a head and then steps. `from a import B; x = B(); x.run()` calls
`("@a", "B", "()", "run")`. The extractor settles every name that the file binds by itself, and
the linker follows what is left.
"""

Route = tuple[str, ...]

# Heads, each followed by a name. Before scopes are applied, a head is a bare identifier or THIS.
DEFINITION = "#"  # a symbol of this file
MODULE = "@"  # a module, as the import spells it
UNBOUND = "*"  # a name that only a wildcard import could have bound
THIS = "<this>"  # the enclosing class

# Steps. Any other step is the name of a member.
CALL = "()"
INSTANCE = "<>"  # from a class to one of its objects
SUPER = "^"  # from a class to what it inherits
GUESS = "?"  # what came before rests on evidence, not on a rule

SUBMODULE = "/"
"""Before a name, asks a language's resolver for that child of the importing module."""

MAX_STEPS = 32
"""A longer route is dropped, which bounds the work that one expression can cause."""

"""Routes: how a file says what an expression means without knowing any other file.

A route is a head and then steps. `from a import B; x = B(); x.run()` calls
`(MODULE + "a", "B", CALL, "run")`. The extractor settles every name that the file binds by itself,
and the linker follows what is left. The empty route is an expression that cannot be followed.

A name, as a head or as a step, is a key under which something is bound. A language in which two
things may share a name tells them apart with a tag, as in `tagged("add", "2")` for a method of two
parameters. `either(a, b)` looks for one key, and failing that for the other.
"""

Route = tuple[str, ...]

# Heads that a language writes. Any other head is a name to look up.
THIS = "<this>"  # the enclosing class, unless a scope binds this key
MODULE = '"'  # before a module, as the import spells it, for the language's resolver
PACKAGE = ":"  # the root of all packages
NODE = "="  # before the id of a node that the query captured as a definition: see `Syntax.at`
BUILTIN = "!"  # a value of one of the language's own types
UNKNOWN = "?"

# Heads that the extractor writes.
DEFINITION = "#"  # before the name of a shape of this file
FREE = "*"  # before a name that the file does not bind, a line break and the shape to start from

# Steps. Any other step is the name of a member.
CALL = "(call)"
INSTANCE = "(instance)"  # from a class to one of its objects; an object stays itself
SUPER = "(super)"  # from a class to what it inherits
GUESS = "(guess)"  # what came before rests on evidence, not on a rule
ITEM = "(item)"  # what a loop over it yields
INDEX = "(index)"  # what a subscript of it yields
UNBOX = "(unbox)"  # what a box holds; anything else stays itself
PARAMETER = "(parameter)"  # before a position, from either end: what a function takes there

# Steps from a type to a container of it. The container's name may follow, in case the project has
# a class of that name, which is then what is meant.
SEQUENCE = "{s"
MAPPING = "{m"  # of which it is the value
BOX = "{b"  # a promise, an option or a result
SAME = "{="  # a wrapper that passes members through, such as a smart pointer

# Keys that the linker looks for.
CONSTRUCTOR = "<new>"
INVOKE = "<invoke>"  # what runs when an object is called
SUBSCRIPT = "<subscript>"  # what runs when an object is subscripted
CONTAINER = "<container>"  # the standard container that a class extends
WHOLE = "<whole>"  # the export that stands for the module itself
DEFAULT = "default"  # an export that, if it is missing, is the whole module

SUBMODULE = "/"
"""Before a name, asks a language's resolver for that child of the importing module."""

MAX_STEPS = 40
"""A longer route is dropped, which bounds the work that one expression can cause."""

TAG, OR = "'", ","


def tagged(name: str, tag: str) -> str:
    return f"{name}{TAG}{tag}"


def either(*keys: str) -> str:
    return OR.join(keys)


def bare(key: str) -> str:
    return key.partition(OR)[0].partition(TAG)[0]


def is_name(step: str) -> bool:
    return not step.startswith(("(", "{"))


def then(route: Route | None, *steps: str) -> Route:
    """A longer route. The steps are kept even after an unknown start, as they name what is used."""
    return (*(route or (UNKNOWN,)), *steps)

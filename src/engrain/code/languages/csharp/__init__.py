"""C#."""

from engrain.code.languages.language import Language, yielding
from engrain.code.routes import BOX, MAPPING, SEQUENCE

_PICKS = """Dequeue ElementAt ElementAtOrDefault Find FindLast First FirstOrDefault Last
    LastOrDefault MaxBy MinBy Peek Pop Single SingleOrDefault"""
_KEEPS = """AsEnumerable AsQueryable AsReadOnly AsSpan Concat Distinct DistinctBy Except FindAll
    GetEnumerator GetRange Intersect OrderBy OrderByDescending Reverse Skip SkipWhile Take TakeWhile
    ThenBy ThenByDescending ToArray ToHashSet ToImmutableArray ToImmutableList ToList Union Where"""
_VISITS = """All Any Average ConvertAll Count Exists FindIndex ForEach GroupBy Max Min RemoveAll
    Select SelectMany Sum ToDictionary ToLookup TrueForAll"""

LANGUAGES = (
    Language(
        name="C#",
        suffixes=(".cs",),
        syntax="csharp.syntax:CSharpSyntax",
        class_names="visible",
        declares_locals=True,
        packages=True,
        nested_packages=True,
        container_members={
            SEQUENCE: yielding((), f"Current {_PICKS}") | yielding((SEQUENCE,), _KEEPS),
            MAPPING: yielding((), "GetOrAdd GetValueOrDefault") | yielding((SEQUENCE,), "Values"),
            BOX: yielding((), "GetResult GetValueOrDefault Result Value")
            | yielding((BOX,), "AsTask ConfigureAwait GetAwaiter"),
        },
        container_callbacks={*f"{_PICKS} {_KEEPS} {_VISITS}".split()},
    ),
)

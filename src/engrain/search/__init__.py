"""Finding seeds: terms, the lexical index, vectors and their fusion."""

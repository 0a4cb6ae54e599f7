# Highlighting: the library, and the grammars that it loads.

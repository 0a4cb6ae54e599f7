; What the grammar's own query leaves plain. C++ reads this too.
["goto" "register" "restrict" "_Atomic" "_Generic" "_Noreturn" "alignof" "_Alignof" "defined"] @keyword
["/" "%" "!" "~" "|" "^" "<<" ">>" "<=" ">=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" "?"] @operator
[(true) (false)] @constant
(escape_sequence) @escape

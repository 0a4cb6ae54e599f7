; What the grammar's own query leaves plain.
["local" "declare" "readonly" "typeset"] @keyword
["||" "|&" "&>" ">&" "<<" "<<<" "=" "+=" "==" "!=" "=~"] @operator
(test_operator) @operator
(special_variable_name) @property
[(ansi_c_string) (heredoc_end)] @string
(number) @number

; The grammar's own pattern for this never matches.
((identifier) @constant (#match? @constant "^[A-Z][A-Z\\d_]+$"))

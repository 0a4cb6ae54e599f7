(class_definition name: (identifier) @name) @definition.class
(function_definition name: (identifier) @name) @definition.function
(assignment left: (identifier) @name) @definition.variable

[(import_statement) (import_from_statement)] @reference.import
(identifier) @name

(class_declaration name: (_) @name) @definition.class
(function_declaration name: (identifier) @name) @definition.function
(generator_function_declaration name: (identifier) @name) @definition.function
(method_definition name: (_) @name) @definition.method

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression)]) @definition.function

(assignment_expression
  left: (member_expression property: (property_identifier) @name)
  right: [(arrow_function) (function_expression)]) @definition.function

(variable_declarator name: (identifier) @name) @definition.variable

[(arrow_function) (function_expression)] @local.scope
(import_statement) @reference.import
((variable_declarator value: (call_expression function: (identifier) @loader)) @reference.import
  (#eq? @loader "require"))
[(identifier) (property_identifier)] @name

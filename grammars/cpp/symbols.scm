(class_specifier name: (type_identifier) @name body: (_)) @definition.class
(namespace_definition name: (_) @name) @definition.module
(alias_declaration name: (type_identifier) @name) @definition.type

(function_declarator
  declarator: [
    (field_identifier) @name
    (destructor_name) @name
    (operator_name) @name
    (qualified_identifier name: [(identifier) (destructor_name) (operator_name)] @name)
    (qualified_identifier name: (qualified_identifier name: (identifier) @name))
  ]) @definition.method

(namespace_identifier) @name

(class name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.class
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @definition.module
(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.method
(assignment left: (constant) @name) @definition.constant

((call method: (identifier) @loader) @reference.import
  (#any-of? @loader "require" "require_relative"))
[(identifier) (constant)] @name

(function_definition name: (word) @name) @definition.function

(command_name) @name

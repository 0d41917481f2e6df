; JavaScript alone.

(class_heritage (_) @base)
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @function) @extent
(field_definition property: (_) @bind value: (_)? @value)

(lexical_declaration (variable_declarator name: (_) @bind value: (_)? @value) @variable)
(variable_declaration (variable_declarator name: (_) @bind value: (_)? @value) @variable) @hoisted
(formal_parameters
  [(identifier) (assignment_pattern) (object_pattern) (array_pattern) (rest_pattern)] @bind @parameter)

; What Groovy adds to Java's query, which follows this one. The captures are described in ../syntax.py.

(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind value: (_) @value))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind value: (_) @value))
; A getter is also a property.
(method_declaration
  type: (_) @type
  name: (_) @field
  parameters: (_) @_taken
  (#match? @field "^get[A-Z]")
  (#match? @_taken "^[(][ ]*[)]$"))

(return_statement (_) @return)
(method_declaration body: (block (expression_statement (_) @return) .))

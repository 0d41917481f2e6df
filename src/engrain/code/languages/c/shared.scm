; What C and C++ have in common. The captures are described in ../syntax.py.
; Macros and conditionals have been rewritten by now: see macros.py.

(preproc_include path: [(string_literal) (system_lib_string)]) @import
(preproc_def name: (_) @bind) @variable

(function_definition declarator: (_) @name body: (_)) @function

[(struct_specifier name: (_) @name body: (_) @body)
 (union_specifier name: (_) @name body: (_) @body)
 (enum_specifier name: (_) @name body: (_) @body)] @class
(type_definition type: (_ !name body: (_) @body) . declarator: (_) @name) @class
; The fields of a nameless struct that declares nothing are those of the struct around it.
(declaration type: (_ !name body: (field_declaration_list)) @object)
(field_declaration type: (_ !name body: (field_declaration_list)) @object declarator: (_))

; `typedef struct a a;` adds nothing, as both names have one key.
(type_definition
  type: [(struct_specifier name: (_) @tag) (union_specifier name: (_) @tag) (enum_specifier name: (_) @tag)]
  declarator: (_) @alias @name
  (#not-eq? @tag @name))
(type_definition
  type: [(type_identifier) (primitive_type) (sized_type_specifier)]
  declarator: (_) @alias @name)

[(compound_statement) (for_statement)] @scope

(declaration type: (_) @type declarator: (init_declarator value: (_) @value) @bind @variable)
(declaration type: (_) @type declarator: (_) @bind @variable)
(field_declaration type: (_) @type declarator: (_) @bind)
(parameter_declaration type: (_) @type declarator: (_) @bind)

(call_expression function: (_) @name) @call

(type_identifier) @reference
; Where a function may be passed as a pointer.
(argument_list (identifier) @reference)
(initializer_list (identifier) @reference)
(initializer_pair value: (identifier) @reference)
(init_declarator value: (identifier) @reference)
(assignment_expression right: (identifier) @reference)
(pointer_expression argument: (identifier) @reference)
(cast_expression value: (identifier) @reference)
(conditional_expression (identifier) @reference)
(return_statement (identifier) @reference)
(subscript_expression argument: (identifier) @reference)
(field_expression argument: (identifier) @reference)

; The captures are described in ../syntax.py.

(namespace_definition name: (_) @name body: (_)? @body) @namespace
(namespace_definition "namespace" @name . body: (_) @body) @namespace
[
  (namespace_use_declaration)
  (include_expression) (include_once_expression) (require_expression) (require_once_expression)
] @import

[
  (class_declaration name: (_) @name body: (_) @body)
  (trait_declaration name: (_) @name body: (_) @body)
  (enum_declaration name: (_) @name body: (_) @body)
] @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(anonymous_class body: (_) @body) @object
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
[(anonymous_function) (arrow_function)] @lambda
(return_statement (_) @return)
(arrow_function body: (_) @return)

(base_clause [(name) (qualified_name) (relative_name)] @base)
(class_interface_clause [(name) (qualified_name) (relative_name)] @base)
(use_declaration [(name) (qualified_name) (relative_name)] @base @mixin)
(use_as_clause . [(name) (class_constant_access_expression)] (name) @bind .) @value
(use_instead_of_clause . (class_constant_access_expression (name) @bind .)) @value

; A declaration stands for its own type, which its docblock may give.
(property_element name: (_) @bind) @type @value
(property_promotion_parameter name: (_) @field) @type
[
  (simple_parameter name: (_) @bind)
  (variadic_parameter name: (_) @bind)
  (property_promotion_parameter name: (_) @bind)
] @type
(const_declaration (const_element . (name) @bind (_) @value) @variable)
(enum_case name: (_) @bind) @value

(assignment_expression left: (variable_name) @bind) @value
(assignment_expression left: (list_literal) @bind right: (_) @value)
(assignment_expression left: (subscript_expression . (variable_name) .) @bind right: (_) @value)
(reference_assignment_expression left: (variable_name) @bind right: (_) @value)
(augmented_assignment_expression left: (variable_name) @bind operator: "??=" right: (_) @value)
(assignment_expression
  left: [
    (member_access_expression object: (variable_name) @receiver name: (name) @field)
    (scoped_property_access_expression scope: (relative_scope) @receiver name: (variable_name) @field)
  ]
  right: (_) @value)
(foreach_statement "as" @value . [(variable_name) (by_ref) (pair) (list_literal)] @bind)
; Not as types, since a function may give one name several in turn.
(catch_clause type: (_) @value name: (_) @bind)
((comment) @bind @value (#match? @bind "@var[ \t][^\n]*[$]"))
(static_variable_declaration name: (_) @bind value: (_)? @value)
(global_declaration (variable_name) @bind)

[
  (member_call_expression name: (_) @name)
  (nullsafe_member_call_expression name: (_) @name)
  (scoped_call_expression name: (_) @name)
] @call
[(function_call_expression) (object_creation_expression)] @call

[(class_constant_access_expression) (scoped_property_access_expression)] @reference
(named_type (_) @reference)
(attribute . (_) @reference)
(binary_expression [(name) (qualified_name)] @reference)
(argument [(name) (qualified_name)] @reference .)
(return_statement [(name) (qualified_name)] @reference)
(array_creation_expression . (array_element_initializer) . (array_element_initializer . (string) .) .) @reference

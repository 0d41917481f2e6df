; The captures are described in ../syntax.py.

(package_clause (package_identifier) @name) @namespace
(import_spec) @import

(type_spec name: (_) @name type: (struct_type) @class) @extent
(type_spec name: (_) @name type: (interface_type) @interface) @extent
(type_spec type_parameters: (_) type: [(struct_type) (interface_type)]) @scope
(type_spec
  name: (_) @name
  type: [
    (type_identifier) (qualified_type) (generic_type) (pointer_type) (parenthesized_type)
    (slice_type) (array_type) (map_type) (channel_type) (function_type)
  ]) @class
(type_spec type: (function_type) @field @value)
(type_spec type: [(slice_type) (array_type) (map_type) (channel_type)] @bind @type)
(type_alias name: (_) @name type: (_) @type) @alias
[(struct_type) (interface_type)] @object

(function_declaration name: (_) @name body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name
  body: (_)? @body) @function
(method_elem name: (_) @name) @function
(func_literal body: (_) @body) @lambda
(function_type) @lambda

[
  (block) (for_statement) (if_statement initializer: (_))
  (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)
] @scope

(field_declaration name: (_) @bind type: (_) @type)
(field_declaration !name type: (_) @bind @type)
(field_declaration !name type: (_) @base)
; The methods of these interfaces are known, so they are bound in place of an unknown base.
(interface_type
  (type_elem) @bind
  (#match? @bind "^(error|fmt[.]Stringer|io[.](Read|Write|Seek|Close)+e?r|io[.](Reader|Writer)At)$"))
(interface_type
  (type_elem) @base
  (#not-match? @base "^(error|fmt[.]Stringer|io[.](Read|Write|Seek|Close)+e?r|io[.](Reader|Writer)At)$"))

(type_parameter_declaration name: (_) @generic type: (_) @type)
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [
        (generic_type (type_arguments (type_elem (type_identifier) @generic)))
        (pointer_type (generic_type (type_arguments (type_elem (type_identifier) @generic))))
      ])))
(parameter_declaration name: (_) @bind type: (_) @type)
(variadic_parameter_declaration name: (_) @bind) @type

; A statement belongs to its variable only if it declares no other.
(var_spec . name: (_) @bind . type: (_) @type) @variable
(var_spec . name: (_) @bind . value: (expression_list . (_) @value)) @variable
(var_spec name: (identifier) @bind @variable type: (_) @type)
(var_spec . name: (_) @bind @variable value: (expression_list . (_) @value))
(var_spec . name: (_) . name: (identifier) @bind @variable value: (expression_list . (_) . (_) @value))
(var_spec name: (identifier) @bind @variable)
(const_spec . name: (_) @bind . type: (_) @type) @variable
(const_spec . name: (_) @bind . value: (expression_list . (_) @value)) @variable
(const_spec name: (identifier) @bind @variable) @type

(short_var_declaration
  left: (expression_list . (identifier) @bind)
  right: (expression_list . (_) @value))
(short_var_declaration
  left: (expression_list . (_) . (identifier) @bind)
  right: (expression_list . (_) . (_) @value))
(short_var_declaration left: (expression_list (identifier) @bind))
(range_clause left: (_) @bind ":=" right: (_) @value)
(receive_statement left: (expression_list . (identifier) @bind) ":=" right: (_) @value)
(receive_statement left: (expression_list (identifier) @bind) ":=")
(type_switch_statement alias: (expression_list (identifier) @bind) value: (_) @value)
(type_case type: (_) @type) @bind

(call_expression function: (selector_expression field: (_) @name)) @call
(call_expression
  function: [(identifier) (index_expression) (parenthesized_expression) (call_expression)]) @call
; `f[T](x)` is parsed as a conversion.
(type_conversion_expression type: (generic_type)) @call
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)]) @call

[(type_identifier) (qualified_type) (selector_expression)] @reference
(argument_list (identifier) @reference)
(expression_list (identifier) @reference)
(binary_expression (identifier) @reference)
(unary_expression (identifier) @reference)
(index_expression (identifier) @reference)
(range_clause right: (identifier) @reference)
(literal_value (literal_element (identifier) @reference))
(keyed_element value: (literal_element (identifier) @reference))

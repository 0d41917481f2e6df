; The captures are described in ../syntax.py.

(package_header (qualified_identifier) @name) @namespace
(import (qualified_identifier)) @import

(class_declaration "interface" name: (_) @name) @interface
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @class
(companion_object name: (_) @name) @class
(companion_object "object" @name !name) @class
(type_alias type: (_) @name "=" . (_) @type) @alias
(object_literal) @object
(enum_entry (class_body) @body) @object

(function_declaration
  [(user_type) (nullable_type) (parenthesized_type)] @owner . name: (_) @name) @function
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
; A property is a function if reading it runs code.
(property_declaration
  [(user_type) (nullable_type) (parenthesized_type)] @owner
  . (variable_declaration . (identifier) @name)) @function
(property_declaration (variable_declaration . (identifier) @name) (getter (function_body))) @function
[(lambda_literal) (anonymous_function) (function_type)] @lambda

; The standard functions that run a lambda with another `this`.
(call_expression
  (navigation_expression . (_) @owner (identifier) @_name .)
  (annotated_lambda) @extension
  (#any-of? @_name "apply" "run"))
(call_expression
  (call_expression . (identifier) @_name (value_arguments . (value_argument (_) @owner .) .))
  (annotated_lambda) @extension
  (#eq? @_name "with"))

[(block) (for_statement) (catch_block) (when_expression) (when_entry) (setter)] @scope
(if_expression condition: (is_expression left: (identifier) "is") . (_) @scope)

(delegation_specifier
  [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)]) @header
(enum_entry (identifier) @base (class_body))

(type_parameter (identifier) @generic (_)? @type)
(class_parameter (identifier) @bind . (_) @type)
(enum_entry (identifier) @field) @value
(property_declaration (variable_declaration . (identifier) @bind (_)? @type)) @variable @value
(when_subject (variable_declaration . (identifier) @bind (_)? @type) (_) @value)
(for_statement (variable_declaration . (identifier) @bind (_)? @type) . (_) @each)
(lambda_parameters (variable_declaration . (identifier) @bind (_)? @type) @parameter)
(lambda_parameters (multi_variable_declaration) @bind @parameter)
(multi_variable_declaration (variable_declaration . (identifier) @bind (_)? @type))
(parameter . (identifier) @bind) @parameter @type
(function_type_parameters [(user_type) (nullable_type) (function_type)] @bind @parameter @type)
(catch_block (identifier) @bind . (_) @type)
(setter (identifier) @bind)
; Smart casts.
(if_expression condition: (is_expression left: (identifier) "is" right: (_) @type) . (_) @bind)
(when_entry . condition: (type_test "is" (_) @type) @bind . "->")

; A companion's members are its class's too.
(companion_object (class_body (function_declaration name: (_) @field) @value)) @receiver
(companion_object
  (class_body (property_declaration (variable_declaration . (identifier) @field (_)? @type)) @value)) @receiver

(function_body "=" (_) @return)
(return_expression !label (_) @return)

(call_expression . (navigation_expression (identifier) @name .)) @call
(call_expression . [(identifier) (unary_expression) (parenthesized_expression) (index_expression)]) @call
(infix_expression . (_) . (identifier) @name) @call
(constructor_delegation_call "this") @call

[(user_type) (navigation_expression) (callable_reference)] @reference
(value_argument (identifier) @reference .)

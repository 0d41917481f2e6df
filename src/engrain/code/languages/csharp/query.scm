; The captures are described in ../syntax.py.

(namespace_declaration name: (_) @name body: (_) @body) @namespace
(file_scoped_namespace_declaration name: (_) @name) @namespace
(using_directive) @import

(class_declaration name: (_) @name [(declaration_list) ";"] @body) @class
(struct_declaration name: (_) @name [(declaration_list) ";"] @body) @class
(record_declaration name: (_) @name [(declaration_list) ";"] @body) @class
(enum_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name [(declaration_list) ";"] @body) @interface
; A delegate stands for a nameless function, which gives lambdas the types of their parameters.
(delegate_declaration name: (_) @name parameters: (_) @value) @alias
(delegate_declaration type: (_) @type parameters: (_) @lambda)

(method_declaration returns: (_) @type name: (_) @name) @function @hoisted
(local_function_statement type: (_) @type name: (_) @name) @function
[(constructor_declaration name: (_) @name) (destructor_declaration name: (_) @name)] @function
(property_declaration type: (_) @type name: (_) @name) @function
(event_declaration type: (_) @type name: (_) @name) @function
(indexer_declaration type: (_) @type "this" @name) @function
(operator_declaration type: (_) @type "operator" @name) @function
(conversion_operator_declaration "operator" @name type: (_) @type) @function
[(lambda_expression) (anonymous_method_expression)] @lambda

[
  (block) (for_statement) (foreach_statement) (catch_clause) (using_statement)
  (switch_expression_arm) (query_expression)
] @scope

(base_list [(identifier) (generic_name) (qualified_name) (alias_qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

(type_parameter) @generic @type
(variable_declaration type: (_) @type (variable_declarator name: (_) @bind "=" (_) @value))
(variable_declaration type: (_) @type (variable_declarator name: (_) @bind))
(enum_member_declaration name: (_) @field) @value
(foreach_statement type: (_) @type left: (identifier) @bind right: (_) @each)
(from_clause type: (_)? @type name: (_) @bind "in" (_) @each)
(join_clause (identifier) @bind . "in" . (_) @each)
(let_clause . (identifier) @bind (_) @value)
(catch_declaration type: (_) @type name: (_) @bind)
(declaration_expression type: (_) @type name: (_) @bind) @value
(declaration_pattern type: (_) @type name: (_) @bind)
(recursive_pattern type: (_)? @type name: (_) @bind)
(parenthesized_variable_designation name: (_) @bind)
(parameter type: (_)? @type name: (_) @bind) @parameter
(parameter_list type: (_) @type name: (_) @bind @parameter) ; `params` has no node of its own
(implicit_parameter) @bind @parameter

(invocation_expression function: (_) @name) @call
[(object_creation_expression) (implicit_object_creation_expression) (constructor_initializer)] @call

[(member_access_expression) (member_binding_expression) (qualified_name) (attribute)] @reference
(_ type: [(identifier) (generic_name)] @reference)
(method_declaration returns: [(identifier) (generic_name)] @reference)
(type_argument_list [(identifier) (generic_name)] @reference)
(as_expression right: (generic_name) @reference)
(is_expression right: (generic_name) @reference)
(argument (identifier) @reference .)
(variable_declarator "=" (identifier) @reference)
(arrow_expression_clause (identifier) @reference)
(as_expression (identifier) @reference)
(assignment_expression (identifier) @reference)
(binary_expression (identifier) @reference)
(conditional_expression (identifier) @reference)
(constant_pattern (identifier) @reference)
(element_access_expression (identifier) @reference)
(foreach_statement right: (identifier) @reference)
(if_statement (identifier) @reference)
(interpolation (identifier) @reference)
(is_expression (identifier) @reference)
(is_pattern_expression (identifier) @reference)
(prefix_unary_expression (identifier) @reference)
(return_statement (identifier) @reference)
(switch_statement (identifier) @reference)

; The captures are described in ../syntax.py.

(class_definition name: (_) @name body: (_) @body) @class
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @function
(lambda) @lambda
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(class_definition superclasses: (argument_list [(identifier) (attribute) (call)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))

(assignment left: (identifier) @bind type: (_)? @type right: (_)? @value) @variable
(type_alias_statement left: (type (identifier) @name) right: (_) @type) @alias
(named_expression name: (_) @bind value: (_) @value) @hoisted
(assignment
  left: (attribute object: (identifier) @receiver attribute: (_) @field)
  type: (_)? @type
  right: (_)? @value)

(parameters (identifier) @bind)
(lambda_parameters (identifier) @bind)
(default_parameter name: (identifier) @bind)
(typed_parameter . (identifier) @bind type: (_) @type)
(typed_default_parameter name: (identifier) @bind type: (_) @type)
(list_splat_pattern (identifier) @bind)
(dictionary_splat_pattern (identifier) @bind)

(pattern_list (identifier) @bind)
(tuple_pattern (identifier) @bind)
(list_pattern (identifier) @bind)
(for_statement left: (identifier) @bind right: (_) @each)
(for_in_clause left: (identifier) @bind right: (_) @each)
(case_pattern (dotted_name . (identifier) @bind .))
(keyword_pattern (dotted_name . (identifier) @bind .))
(case_pattern (as_pattern (case_pattern) (identifier) @bind))
(splat_pattern (identifier) @bind)
(as_pattern_target [(tuple (identifier) @bind) (list (identifier) @bind)])
(except_clause (as_pattern . (_) @type (as_pattern_target (identifier) @bind)))
; A context manager usually hands back itself.
(with_item (as_pattern . (_) @guess (as_pattern_target (identifier) @bind)))

(module (expression_statement (assignment left: (identifier) @_all right: (_) @export)) (#eq? @_all "__all__"))
(module (expression_statement (augmented_assignment left: (identifier) @_all right: (_) @export)) (#eq? @_all "__all__"))

(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)

[(import_statement) (import_from_statement) (future_import_statement)] @import

(return_statement . (_) @return)

(call function: [(identifier) (attribute) (parenthesized_expression) (list_splat)] @name) @call
(decorator [(identifier) (attribute)] @call)

(argument_list [(identifier) (attribute)] @reference)
(keyword_argument value: [(identifier) (attribute)] @reference)
(assignment right: [(identifier) (attribute)] @reference)
(default_parameter value: [(identifier) (attribute)] @reference)
(typed_default_parameter value: [(identifier) (attribute)] @reference)
(for_statement right: [(identifier) (attribute)] @reference)
(for_in_clause right: [(identifier) (attribute)] @reference)
(as_pattern . [(identifier) (attribute)] @reference)
(class_pattern . (dotted_name . (identifier) @reference))
(return_statement [(identifier) (attribute)] @reference)
(raise_statement [(identifier) (attribute)] @reference)
(except_clause [(identifier) (attribute)] @reference)
(if_statement [(identifier) (attribute)] @reference)
(elif_clause [(identifier) (attribute)] @reference)
(list [(identifier) (attribute)] @reference)
(tuple [(identifier) (attribute)] @reference)
(set [(identifier) (attribute)] @reference)
(pair [(identifier) (attribute)] @reference)
(expression_list [(identifier) (attribute)] @reference)
(subscript [(identifier) (attribute)] @reference)
(slice [(identifier) (attribute)] @reference)
(binary_operator [(identifier) (attribute)] @reference)
(comparison_operator [(identifier) (attribute)] @reference)
(boolean_operator [(identifier) (attribute)] @reference)
(not_operator [(identifier) (attribute)] @reference)
(conditional_expression [(identifier) (attribute)] @reference)
(interpolation [(identifier) (attribute)] @reference)
(type [(identifier) (attribute)] @reference)
(generic_type (identifier) @reference)

; The captures are described in ../syntax.py.

(package_clause name: (_) @name body: (_)? @body) @namespace
(package_object name: (_) @name body: (_) @body) @namespace
; A self type lends its members to the body, as a wildcard import would.
[(import_declaration) (export_declaration) (self_type)] @import

; A class and its companion have one name, and so are one symbol.
(trait_definition name: (_) @name body: (_)? @body) @interface
(class_definition name: (_) @name body: (_)? @body) @class
(object_definition name: (_) @name body: (_)? @body) @class
(enum_definition name: (_) @name body: (_)? @body) @class
(full_enum_case name: (_) @name) @class
(given_definition name: (_) @name body: (with_template_body) @body) @class
(given_definition !name body: (with_template_body) @body) @object
(instance_expression (template_body) @body) @object
(type_definition name: (_) @name [type: (_) @value bound: (upper_bound type: (_) @value)]) @alias
(type_definition name: (_) @name) @alias

(function_definition name: (_) @name body: (_) @body) @function
(function_declaration name: (_) @name) @function
[(lambda_expression) (colon_argument) (function_type)] @lambda
(function_definition "=" body: (_) @return)
(function_definition "=" body: [(block (_) @return .) (indented_block (_) @return .)])

[(block) (indented_block) (case_clause) (for_expression)] @scope

; A field that repeats is not matched after a gap, so such children go by their types.
(extends_clause
  [(type_identifier) (stable_type_identifier) (generic_type) (projected_type) (annotated_type)] @base)
(given_definition return_type: (_) @base body: (with_template_body))
(instance_expression . [(type_identifier) (stable_type_identifier) (generic_type)] @base (template_body))
(instance_expression (compound_type (_) @base) (template_body))

(type_parameters (identifier) @generic . (upper_bound type: (_) @type))
(type_parameters (identifier) @generic)
(covariant_type_parameter name: (_) @generic (upper_bound type: (_) @type)?)
(contravariant_type_parameter name: (_) @generic (upper_bound type: (_) @type)?)

; A class's parameters are members, and like type parameters they are seen before its body.
(class_parameter name: (_) @generic type: (_) @type)
(_ (class_parameters (class_parameter name: (_) @field type: (_) @type))) @receiver
; What `Name(...)` runs, if no `apply` is written.
[(class_definition name: (_) @field) (full_enum_case name: (_) @field)] @receiver @value
; An implicit class's methods are seen, as extensions, wherever its object's members are.
(object_definition
  body: (template_body
    (class_definition
      (modifiers "implicit")
      body: (template_body (function_definition name: (_) @field) @value)))) @receiver

(self_type . (identifier) @bind) @value
(simple_enum_case name: (_) @bind) @value
(given_definition name: (_) @bind return_type: (_) @type body: (expression))
(val_declaration name: (_) @bind type: (_) @type)
(var_declaration name: (_) @bind type: (_) @type)
(function_definition (parameters (parameter name: (_) @bind type: (_) @type) @parameter))
(function_declaration (parameters (parameter name: (_) @bind type: (_) @type) @parameter))
(parameter_types (_) @bind @type @parameter)
(binding name: (_) @bind type: (_)? @type) @parameter
(lambda_expression parameters: (identifier) @bind @parameter)
(colon_argument lambda_start: (identifier) @bind @parameter)

(match_expression
  value: (_) @value
  body: (_ (case_clause pattern: (case_class_pattern type: (_) @_name) @bind))
  (#any-of? @_name "Some" "Success"))
(case_class_pattern type: (_) @type) @bind
(typed_pattern type: (_) @type) @bind
(capture_pattern name: (_) @bind pattern: (case_class_pattern type: (_) @type))
(capture_pattern name: (_) @bind)
(match_expression value: (_) @value body: (_ (case_clause pattern: (_) @bind)))
(case_clause pattern: (_) @bind)
(val_definition pattern: (_) @bind type: (_)? @type value: (_) @value) @variable
(var_definition pattern: (_) @bind type: (_)? @type value: (_) @value) @variable
(enumerator (_) @bind . "<-" . (_) @each)
(enumerator (_) @bind . "=" . (_) @value)
(enumerator . (_) @bind . (_))

(call_expression function: (field_expression field: (_) @name)) @call
(call_expression function: (generic_function function: (field_expression field: (_) @name))) @call
(call_expression function: (generic_function function: (identifier))) @call
(call_expression function: [(identifier) (operator_identifier)]) @call
(infix_expression operator: (_) @name) @call
(instance_expression) @call
[(identifier) (postfix_expression)] @read
(field_expression field: (_) @name) @read

[(type_identifier) (stable_type_identifier) (projected_type) (stable_identifier)] @reference

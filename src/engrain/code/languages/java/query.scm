; The captures are described in ../syntax.py.

(package_declaration [(identifier) (scoped_identifier)] @name) @namespace
(import_declaration) @import

[(class_declaration name: (_) @name body: (_) @body) (enum_declaration name: (_) @name body: (_) @body)] @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(object_creation_expression (class_body) @body) @object
(enum_constant name: (_) @name body: (_) @body) @class

(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @function
(annotation_type_element_declaration type: (_) @type name: (_) @name) @function
[(constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)] @function
; A record's component is a field and a method.
(record_declaration
  parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @function))
(record_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @field)))
(lambda_expression) @lambda

[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_rule)] @scope

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(object_creation_expression type: (_) @base (class_body))
(enum_constant body: (_) @base)

(type_parameter (type_identifier) @generic (type_bound . (_) @type)?)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @bind))
(enum_constant name: (_) @field !body) @value
(local_variable_declaration
  type: (_) @type
  declarator: (variable_declarator name: (_) @bind value: (_)? @value))
(resource type: (_) @type name: (_) @bind value: (_) @value)
(enhanced_for_statement type: (_) @type name: (_) @bind value: (_) @each)
(catch_formal_parameter (catch_type) @type name: (_) @bind)
(instanceof_expression right: (_) @type name: (_) @bind)
(type_pattern . (_) @type (identifier) @bind)
(record_pattern_component . (_) @type (identifier) @bind)
(formal_parameter type: (_) @type name: (_) @bind) @parameter
(spread_parameter (variable_declarator name: (_) @bind)) @parameter @type
(lambda_expression parameters: (identifier) @bind @parameter)
(inferred_parameters (identifier) @bind @parameter)

(method_invocation name: (_) @name) @call
[(object_creation_expression) (explicit_constructor_invocation)] @call

[(type_identifier) (scoped_type_identifier) (method_reference) (field_access)] @reference
[(annotation name: (_) @reference) (marker_annotation name: (_) @reference)]

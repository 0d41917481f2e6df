; TypeScript alone.

(abstract_class_declaration name: (_) @name body: (_) @body) @class
(enum_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(type_alias_declaration name: (_) @name value: (_) @type) @alias
[(internal_module name: (_) @name body: (_) @body) (module name: (_) @name body: (_) @body)] @module
(function_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(public_field_definition
  name: (_) @name
  value: [(arrow_function) (function_expression)] @function) @extent
(interface_body
  (property_signature name: (_) @name type: (type_annotation (function_type) @function)) @extent)
(type_alias_declaration
  value: (object_type
    (property_signature name: (_) @name type: (type_annotation (function_type) @function)) @extent))
[(function_type) (constructor_type) (call_signature) (construct_signature)] @lambda
[(object_type) (intersection_type)] @object

(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(intersection_type (_) @base)

(type_parameter name: (_) @generic constraint: (constraint (_) @type)?)
(public_field_definition name: (_) @bind type: (_)? @type value: (_)? @value)
(property_signature name: (_) @bind type: (_)? @type)
(lexical_declaration
  (variable_declarator name: (_) @bind type: (_)? @type value: (_)? @value) @variable)
(variable_declaration
  (variable_declarator name: (_) @bind type: (_)? @type value: (_)? @value) @variable) @hoisted
(required_parameter pattern: (this) @bind type: (_) @type)
(required_parameter pattern: (_) @bind type: (_)? @type value: (_)? @value) @parameter
(optional_parameter pattern: (_) @bind type: (_)? @type value: (_)? @value) @parameter
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field type: (_) @type)

[(type_identifier) (nested_type_identifier)] @reference
(type_query (_) @reference)

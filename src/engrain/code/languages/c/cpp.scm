; What C++ adds to shared.scm, whose patterns come after these.

(namespace_definition name: (_) @name body: (_) @body) @namespace
[(using_declaration) (namespace_alias_definition)] @import

(function_definition
  declarator: [
    (qualified_identifier) @owner
    (function_declarator declarator: (qualified_identifier) @owner)
    (reference_declarator (function_declarator declarator: (qualified_identifier) @owner))
    (pointer_declarator declarator: [
      (function_declarator declarator: (qualified_identifier) @owner)
      (_ (function_declarator declarator: (qualified_identifier) @owner))])
  ] @name
  body: (_)) @function
(function_definition declarator: (_) @name [(pure_virtual_clause) (try_statement)]) @function
(field_declaration "virtual" declarator: (_) @name default_value: (number_literal)) @function
(lambda_expression) @lambda

[(class_specifier name: (qualified_identifier) @name @owner body: (_) @body)
 (struct_specifier name: (qualified_identifier) @name @owner body: (_) @body)] @class
(class_specifier name: (_) @name body: (_) @body) @class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(alias_declaration name: (_) @name) @alias
(type_definition
  type: [(qualified_identifier) (template_type) (dependent_type) (decltype)]
  declarator: (_) @alias @name)

(template_declaration
  parameters: (template_parameter_list [
    (type_parameter_declaration (type_identifier) @generic)
    (variadic_type_parameter_declaration (type_identifier) @generic)
    (optional_type_parameter_declaration name: (_) @generic)])
  [(function_definition) (class_specifier) (struct_specifier) (union_specifier) (alias_declaration)] @extent)

[(for_range_loop) (if_statement) (while_statement) (catch_clause)] @scope

(for_range_loop type: (_) @type declarator: (_) @bind right: (_) @each)
(condition_clause value: (declaration type: (_) @type declarator: (_) @bind value: (_) @value))
(optional_parameter_declaration type: (_) @type declarator: (_) @bind)
(variadic_parameter_declaration declarator: (_) @bind)
(lambda_capture_initializer left: (_) @bind right: (_) @value)
(return_statement (_) @return)

[(new_expression) (compound_literal_expression) (field_initializer)] @call
(declaration declarator: [(function_declarator) (init_declarator value: [(argument_list) (initializer_list)])] @call)
(parameter_declaration declarator: (abstract_function_declarator)) @call

(qualified_identifier) @reference

; The captures are described in ../syntax.py.

; A module is captured as a class, since it has a `self`, ancestors and parts in other files.
([
  (class name: (scope_resolution scope: (_) @owner name: (_) @name) [(body_statement) "end"] @body)
  (module name: (scope_resolution scope: (_) @owner name: (_) @name) [(body_statement) "end"] @body)
] @class)
([
  (class name: [(constant) @name (scope_resolution !scope name: (_) @name)] [(body_statement) "end"] @body)
  (module name: [(constant) @name (scope_resolution !scope name: (_) @name)] [(body_statement) "end"] @body)
] @class)
((assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (_) @_new block: (_)? @body) @class) @extent
  (#any-of? @_maker "Class" "Data" "Module" "Struct") (#any-of? @_new "new" "define"))
((call receiver: (constant) @_maker method: (_) @_new block: (_) @body) @object
  (#any-of? @_maker "Class" "Data" "Module" "Struct") (#any-of? @_new "new" "define"))

(program (singleton_method object: (constant) @owner name: (_) @name body: (_)? @value) @function)
[(method name: (_) @name body: (_)? @value) (singleton_method name: (_) @name body: (_)? @value)] @function
((call !receiver method: (_) @_macro arguments: (argument_list (simple_symbol) @name @value @function))
  (#any-of? @_macro "attr" "attr_accessor" "attr_reader" "attr_writer"))
((call !receiver method: (_) @_macro arguments: (argument_list . (simple_symbol) @name)) @function
  (#eq? @_macro "define_method"))
(lambda) @lambda
[(block) (do_block)] @scope

(superclass [(constant) (scope_resolution) (call)] @base)
((call !receiver method: (_) @_macro arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_macro "extend" "include" "prepend"))
((assignment
  left: (constant)
  right: (call receiver: (constant) @_maker arguments: (argument_list . (_) @base)))
  (#eq? @_maker "Class"))
((call receiver: (constant) @_maker arguments: (argument_list . (_) @base) block: (_)) (#eq? @_maker "Class"))
; What a module's hook adds to a class that includes it comes with the module.
((singleton_method
  name: (_) @_hook
  body: (body_statement
    (call receiver: (identifier) method: (_) @_macro arguments: (argument_list (constant) @base))))
  (#eq? @_hook "included") (#any-of? @_macro "extend" "include"))

(assignment left: (constant) @bind right: (_) @value) @variable
(assignment left: (identifier) @assign right: (_) @value)
(operator_assignment left: (identifier) @assign "||=" right: (_) @value)
(assignment left: [(instance_variable) (class_variable)] @field right: (_) @value)
(operator_assignment left: [(instance_variable) (class_variable)] @field "||=" right: (_) @value)
(left_assignment_list [(identifier) @assign (instance_variable) @field])
(destructured_left_assignment (identifier) @assign)
(rest_assignment (identifier) @assign)
(for pattern: (identifier) @assign value: (in (_) @each))
(rescue exceptions: (exceptions)? @type variable: (exception_variable (identifier) @assign))
(as_pattern value: (_) @type name: (_) @assign)
(alias name: (_) @bind alias: (_) @value)
((call !receiver method: (_) @_macro arguments: (argument_list . (simple_symbol) @bind . (simple_symbol) @value))
  (#eq? @_macro "alias_method"))

(block_parameters . (identifier) @bind) @value
(block_parameters (identifier) @bind)
(method_parameters (identifier) @bind)
(lambda_parameters (identifier) @bind)
(destructured_parameter (identifier) @bind)
[
  (optional_parameter name: (_) @bind) (keyword_parameter name: (_) @bind)
  (splat_parameter name: (_) @bind) (hash_splat_parameter name: (_) @bind)
  (block_parameter name: (_) @bind)
]

((call !receiver method: (_) @_macro arguments: (argument_list (string) .)) @import
  (#any-of? @_macro "autoload" "require" "require_relative"))

(return (argument_list) @return)

(call method: (_) @name) @call
[(identifier) (super)] @call
(pair key: (hash_key_symbol) @call !value)

[(constant) (scope_resolution)] @reference

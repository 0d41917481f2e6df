; What JavaScript and TypeScript share. The captures are described in ../syntax.py.

(class_declaration name: (_) @name body: (_) @body) @class
(variable_declarator name: (identifier) @name value: (class body: (_) @body) @class) @extent
(class name: (_) @name body: (_) @body) @class
(export_statement "default" @name value: (class !name body: (_) @body) @class)
(class body: (_) @body) @object
(object) @object

[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(method_definition name: (_) @name) @function
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)] @function) @extent
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function) (function_expression) (generator_function)] @function) @extent
(export_statement "default" @name value: [(arrow_function) (function_expression !name)] @function)

; exports.f = function () {}, and module.exports = function () {}
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: [(arrow_function) (function_expression !name)] @function) @extent
  (#any-of? @_object "exports" "module.exports" "module"))
((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name)
  right: (function_expression name: (_)) @function) @extent
  (#any-of? @_object "exports" "module.exports"))
; A.prototype.f = function () {}, and a.f = function () {}
((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function) (function_expression)] @function) @extent
  (#eq? @_prototype "prototype"))
((assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function) (function_expression)] @function) @extent
  (#not-match? @owner "^(exports|module)$"))
[(function_expression name: (_) @name) (generator_function name: (_) @name)] @function
[(arrow_function) (function_expression) (generator_function)] @lambda

[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope

; What `require` binds is an import, not a symbol.
((variable_declarator
  name: (_) @bind
  value: [
    (call_expression function: (identifier) @_require)
    (member_expression object: (call_expression function: (identifier) @_require))
  ] @value)
  (#eq? @_require "require"))
(arrow_function parameter: (_) @bind @parameter)
(for_in_statement kind: _ left: (_) @bind operator: "of" right: (_) @each)
(for_in_statement kind: _ left: (_) @bind operator: "in")
(catch_clause parameter: (_) @bind)
(object (pair key: [(property_identifier) (string)] @bind value: (_) @value))
(object (shorthand_property_identifier) @bind @value)
(assignment_expression left: (identifier) @assign right: (_) @value)
(assignment_expression
  left: (member_expression object: (this) @receiver property: (_) @field)
  right: (_) @value)

(return_statement . (_) @return)
(arrow_function body: (expression) @return)

[(import_statement) (export_statement source: (_))] @import
((call_expression function: (_) @_loader arguments: (arguments . (string) .)) @import
  (#any-of? @_loader "require" "import"))
(export_statement) @export
((assignment_expression left: (member_expression) @_target) @export
  (#match? @_target "^(module[.])?exports([.][^.]+)?$"))

(call_expression function: (_) @name) @call
(new_expression constructor: (_) @name) @call
(decorator [(identifier) (member_expression)] @call)

(arguments [(identifier) (member_expression)] @reference)
(array [(identifier) (member_expression)] @reference)
(pair value: [(identifier) (member_expression)] @reference)
(variable_declarator value: [(identifier) (member_expression)] @reference)
(assignment_expression right: [(identifier) (member_expression)] @reference)
(arrow_function body: [(identifier) (member_expression)] @reference)
(return_statement [(identifier) (member_expression)] @reference)
(binary_expression [(identifier) (member_expression)] @reference)
(unary_expression [(identifier) (member_expression)] @reference)
(ternary_expression [(identifier) (member_expression)] @reference)
(parenthesized_expression [(identifier) (member_expression)] @reference)
(subscript_expression [(identifier) (member_expression)] @reference)
(spread_element [(identifier) (member_expression)] @reference)
(template_substitution [(identifier) (member_expression)] @reference)
(switch_case value: [(identifier) (member_expression)] @reference)

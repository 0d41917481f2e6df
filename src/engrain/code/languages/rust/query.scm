; The captures are described in ../syntax.py.

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

(mod_item name: (_) @name body: (_)) @module
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @class
(trait_item name: (_) @name) @interface
(impl_item type: (_) @owner) @extension
(type_item name: (_) @name type: (_) @type) @alias
(associated_type name: (_) @name bounds: (_)? @type) @alias
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @function
(macro_definition name: (_) @name) @function
[(closure_expression) (function_type)] @lambda
(tuple_type) @object

[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

(impl_item trait: (_) @base)
(trait_item
  bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

(type_parameter name: (_) @generic) @type
(function_item (where_clause (where_predicate left: (type_identifier) @generic) @type))

(field_declaration name: (_) @field type: (_) @type)
(ordered_field_declaration_list type: (_) @field @type)
(tuple_type (_) @field @type) @receiver
(enum_variant name: (_) @field) @value
; Derived methods have no symbol, but they hide those of what the type dereferences to.
[(struct_item name: (_) @field) (enum_item name: (_) @field)]
[(const_item name: (_) @bind type: (_) @type) (static_item name: (_) @bind type: (_) @type)] @variable

(parameter pattern: (_) @bind type: (_) @type (#not-eq? @bind "self")) @parameter
(closure_parameters (_pattern) @bind @parameter)
(function_type parameters: (parameters (_type) @bind @type @parameter))
; A pattern that names its type needs nothing from what it is matched against.
(struct_pattern) @bind @value
((tuple_struct_pattern type: (_) @_variant) @bind @value
  (#not-match? @_variant "^((Option::)?Some|(Result::)?Ok|(Poll::)?Ready)$"))
; With the whole statement as its value, a name still has its old meaning within it.
(let_declaration pattern: (_) @bind) @value
(let_condition pattern: (_) @bind value: (_) @value)
(for_expression pattern: (_) @bind value: (_) @value)
(match_expression value: (_) @value body: (match_block (match_arm pattern: (_) @bind)))

(call_expression function: (field_expression field: (_) @name)) @call
(call_expression function: (generic_function function: (_) @name)) @call
(call_expression
  function: [(identifier) (scoped_identifier) (parenthesized_expression) (call_expression)]) @call
[(struct_expression) (macro_invocation)] @call

[(type_identifier) (scoped_type_identifier)] @reference
(_expression/scoped_identifier) @reference
(_pattern/scoped_identifier) @reference
(tuple_struct_pattern type: (_) @reference)
(arguments (identifier) @reference)
(field_initializer value: (identifier) @reference)
((_expression/identifier) @reference (#match? @reference "^[A-Z]"))

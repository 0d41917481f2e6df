; An element whose name is not in lower case is a call of its component.

((jsx_opening_element name: (_) @call) (#match? @call "^[A-Z]|[.]"))
((jsx_self_closing_element name: (_) @call) (#match? @call "^[A-Z]|[.]"))
(jsx_expression [(identifier) (member_expression)] @reference)

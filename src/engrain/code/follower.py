"""Following a route, step by step, through the interfaces of a project's files."""

from __future__ import annotations

from engrain.code import routes
from engrain.code.classes import Classes
from engrain.code.extraction import ShapeKind
from engrain.code.finder import Finder
from engrain.code.languages.language import Language
from engrain.code.project_view import ProjectView
from engrain.code.routes import Route
from engrain.code.values import OUTSIDE, UNKNOWN, Form, Value

MAX_DEPTH = 50  # of aliases, re-exports and bases followed for one route

_MAX_DELEGATES = 6
_CALLBACK = (f"{routes.PARAMETER}0", f"{routes.PARAMETER}0")
_USES = (_CALLBACK, (routes.CALL,))
_OPENED_BY = {
    routes.ITEM: (routes.SEQUENCE, routes.BOX),
    routes.INDEX: (routes.SEQUENCE, routes.MAPPING),
    routes.UNBOX: (routes.BOX,),
}
_CLASSES = ("class", "interface", "extension")


class Follower:
    """Serves one file. What it remembers is its own, so cycles break the same way each time."""

    def __init__(self, view: ProjectView, language: Language) -> None:
        self.view, self._language = view, language
        self.finder, self.classes = Finder(self, language), Classes(self, language)
        self._depth = 0
        self._delegates: dict[Value, Value] = {}
        self._values: dict[tuple[str, Route], Value] = {}

    def follow(self, path: str, route: Route) -> Value:
        key = path, route
        if key in self._values:
            return self._values[key]
        if not route or not self.enter():
            return UNKNOWN
        self._values[key] = UNKNOWN  # for a route that leads back to itself
        value = self._values[key] = self.walk(path, route)
        self.leave()
        return value

    def enter(self) -> bool:
        """Go one level deeper, unless that is too deep."""
        is_allowed = self._depth < MAX_DEPTH
        self._depth += is_allowed
        return is_allowed

    def leave(self) -> None:
        self._depth -= 1

    def kind(self, value: Value) -> ShapeKind | None:
        is_shape = value.form == Form.SHAPE and not value.containers
        return self.view.shape(value.path, value.name).kind if is_shape else None

    def is_class(self, value: Value) -> bool:
        return self.kind(value) in _CLASSES

    def held(self, value: Value) -> Value:
        """What a variable holds, an alias stands for or an extension extends; or else itself."""
        for _ in range(MAX_DEPTH):
            if value.form != Form.SHAPE:
                return value
            kind = self.kind(value)
            if kind not in ("variable", "property", "alias", "extension"):
                return value
            inner = self._yielded(value)
            if kind == "extension":
                inner = self._yielded(inner) if self.kind(inner) in ("variable", "alias") else inner
                inner = inner.as_a(Form.SHAPE) if inner.form == Form.INSTANCE else inner
                return inner if self.kind(inner) in ("class", "interface") else value
            value = inner
        return UNKNOWN

    def invoked(self, value: Value) -> Value:
        """The function or the class that runs when the value is called."""
        value = self.held(value)
        if value.form == Form.MODULE:
            value = self.held(self.finder.member(value, routes.WHOLE) or UNKNOWN)
        if value.form != Form.INSTANCE or value.containers:
            return value
        if self.kind(value.as_a(Form.SHAPE)) == "function":  # an object of a function type
            return value.as_a(Form.SHAPE) if value.name.startswith("<") else UNKNOWN
        return self.finder.member(value, routes.INVOKE) or UNKNOWN

    def walk(self, path: str, route: Route) -> Value:
        value, done = self._start(path, route[0]), 1
        while done < len(route):
            step, done = route[done], done + 1
            if step[0] == "{":
                value = self._contained(path, value, step)
            elif value is UNKNOWN:
                continue
            elif step == routes.CALL and (result := self._result(value, route[done - 2])):
                value = result
            elif step[0] == "(":
                value = self._step(value, step)
            else:
                value, taken = self._member(value, step, route[done : done + 2])
                done += taken
        return value

    def _result(self, function: Value, named: str) -> Value | None:
        """What the overload returns that was found by this name."""
        if self.kind(function) == "function":
            results = self.view.shape(function.path, function.name).results or {}
            for key in named.removeprefix(routes.FREE).partition("\n")[0].split(routes.OR):
                if key in results:
                    return self.follow(function.path, results[key]).doubted(function.confidence)
        return None

    def _delegate(self, value: Value) -> Value:
        """What answers for an object that lacks a member: a container that it extends, say."""
        if value.form != Form.INSTANCE or value.containers:
            return UNKNOWN
        if value not in self._delegates:
            found = self.finder.member(value, routes.CONTAINER)
            if not found and self._language.delegate:
                found = self.finder.member(value, self._language.delegate)
                found = found and self.held(found).doubted()
            self._delegates[value] = found or UNKNOWN
        return self._delegates[value]

    def _start(self, path: str, head: str) -> Value:
        mark, name = head[0], head[1:]
        if mark == routes.DEFINITION:
            return Value(Form.SHAPE, path, name)
        if mark == routes.MODULE:
            return self.finder.module(path, name) or OUTSIDE
        if mark == routes.FREE:
            key, _, shape = name.rpartition("\n")
            return self.finder.free(path, shape, key) or OUTSIDE
        if mark == routes.PACKAGE:
            return Value(Form.PACKAGE, path)
        return OUTSIDE if mark == routes.BUILTIN else UNKNOWN

    def _step(self, start: Value, step: str) -> Value:
        if step == routes.GUESS:
            return UNKNOWN if start == OUTSIDE else start.doubted()
        value = self.held(start)
        if step in _OPENED_BY:
            if step != routes.UNBOX and (delegate := self._delegate(value)).containers:
                value = delegate
            if value.containers and value.containers[-1] in _OPENED_BY[step]:
                return value._replace(containers=value.containers[:-1])
            if step == routes.INDEX and value.form == Form.INSTANCE:
                return self._step(
                    self.finder.member(value, routes.SUBSCRIPT) or UNKNOWN, routes.CALL
                )
            return value if step == routes.UNBOX else UNKNOWN
        if step == routes.CALL and value.containers:
            return self._of_container(value, routes.INVOKE, ())
        if step == routes.CALL:
            callee = self.invoked(value)
            if self.is_class(callee):
                return callee.as_a(Form.INSTANCE)
            return self._yielded(callee) if self.kind(callee) == "function" else UNKNOWN
        if step.startswith(routes.PARAMETER):
            return self._parameter(value, int(step[len(routes.PARAMETER) :]))
        if value.form == Form.MODULE:
            value = self.invoked(value)
        if value.form not in (Form.SHAPE, Form.INSTANCE) or value.containers:
            return value
        return value.as_a(Form.SUPER if step == routes.SUPER else Form.INSTANCE)

    def _member(self, named: Value, name: str, following: Route) -> tuple[Value, int]:
        """Also how many of the following steps it has taken, as they use a container's member."""
        owner = self.held(named)
        if named is not owner and (added := self.classes.added(named, name)):
            return added, 0  # to a variable, whatever it holds
        for _ in range(_MAX_DELEGATES):
            if owner.containers:
                use = next((use for use in _USES if following[: len(use)] == use), ())
                return self._of_container(owner, name, use), len(use)
            if not owner.path:  # unknown, or outside
                return owner, 0
            if found := self.finder.member(owner, name):
                return found, 0
            owner = OUTSIDE if owner.form == Form.PACKAGE else self._delegate(owner)
        return UNKNOWN, 0

    def _parameter(self, value: Value, position: int) -> Value:
        function = self.invoked(value)
        if self.is_class(function):
            function = self.finder.member(function, routes.CONSTRUCTOR) or UNKNOWN
        elif function is UNKNOWN and value.form == Form.INSTANCE and not value.containers:
            function = self._only_method(value)
        if self.kind(function) != "function":
            return UNKNOWN
        taken = self.view.shape(function.path, function.name).parameters
        route = taken[position] if -len(taken) <= position < len(taken) else ()
        return self.follow(function.path, route).doubted(function.confidence)

    def _only_method(self, value: Value) -> Value:
        """A lambda can stand for an interface that has one method."""
        shape = self.view.shape(value.path, value.name)
        methods = set(self.view.members(value.path, value.name).values())
        is_one = shape.kind == "interface" and len(methods) == 1
        return self.follow(value.path, methods.pop()) if is_one else UNKNOWN

    def _contained(self, path: str, content: Value, step: str) -> Value:
        container, name = step[:2], step[2:]
        if name and self.is_class(own := self.held(self.finder.seen_in(path, name) or UNKNOWN)):
            return own.as_a(Form.INSTANCE)
        if container == routes.SAME:
            return content
        content = self.held(content)
        return content._replace(containers=(*content.containers, container))

    def _of_container(self, owner: Value, member: str, use: Route) -> Value:
        name, content = routes.bare(member), owner._replace(containers=owner.containers[:-1])
        if use == _CALLBACK:
            return content if name in self._language.container_callbacks else UNKNOWN
        yielded = self._language.container_members.get(owner.containers[-1], {}).get(name)
        if yielded is None:
            return UNKNOWN
        for step in yielded:
            is_container = step[0] == "{"
            content = (
                self._contained("", content, step) if is_container else self._step(content, step)
            )
        return content

    def _yielded(self, shape: Value) -> Value:
        route = self.view.shape(shape.path, shape.name).yields
        return self.follow(shape.path, route).doubted(shape.confidence)

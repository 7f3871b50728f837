"""Whether each part of a formula is a number, a date or a text, and so how each name must be read."""

from collections.abc import Mapping, Sequence
from typing import Literal

from ..i18n import N_, _
from .syntax import COMPARISONS, Call, Date, Formula, Name, Node, Text

Use = Literal["number", "date", "text"]

_NEEDED = {
    "number": N_("A number is needed here."),
    "date": N_("A date is needed here: a column of dates, or one in quotes such as '2020-01-31'."),
    "text": N_("A text or a category is needed here."),
}


def uses(formula: Formula, kinds: Mapping[str, Use] | None = None, result: Use | None = None) -> dict[str, Use]:
    """How each name is to be given to the interpreter. A formula that mixes up kinds is refused.

    `kinds` says what the columns hold, which decides where the formula does not, as in `a = b`. A name that is
    used both as a text and as a number is a text. `result` is what the whole formula must give.
    """
    checker = _Checker(formula, kinds or {})
    checker.require(formula.tree, result or checker.shared([formula.tree]))
    return {name: checker.uses.get(name) or checker.kinds.get(name, "number") for name in formula.names}


def read_both_ways(formula: Formula, kinds: Mapping[str, Use], result: Use) -> set[str]:
    """The names that are used both as a text and as a number."""
    checker = _Checker(formula, kinds)
    checker.require(formula.tree, result)
    return checker.mixed


def texts_that_meet(formula: Formula, kinds: Mapping[str, Use], result: Use) -> list[list[Name]]:
    """Each group of names whose texts are compared with one another or chosen among."""
    checker = _Checker(formula, kinds)
    checker.require(formula.tree, result)
    return checker.meetings


def result_kind(formula: Formula, kinds: Mapping[str, Use] | None = None) -> Use:
    return _Checker(formula, kinds or {}).shared([formula.tree])


def _choices(node: Node) -> list[Node]:
    """The parts whose value a node may pass on as it is."""
    if isinstance(node, Call) and node.function == "if":
        return [choice for branch in node.arguments[1:] for choice in _choices(branch)]
    if isinstance(node, Call) and node.function in ("min", "max"):
        return [choice for argument in node.arguments for choice in _choices(argument)]
    return [node]


def _own_kind(node: Node) -> Use:
    if isinstance(node, Text) or (isinstance(node, Call) and node.function == "cut"):
        return "text"
    return "date" if isinstance(node, Date) else "number"


class _Checker:
    def __init__(self, formula: Formula, kinds: Mapping[str, Use]) -> None:
        self.formula, self.kinds = formula, kinds
        self.uses: dict[str, Use] = {}
        self.mixed: set[str] = set()
        self.meetings: list[list[Name]] = []

    def shared(self, nodes: Sequence[Node], ordered: bool = False) -> Use:
        """The kind of values that are compared or chosen among. Names follow whatever else is there."""
        choices = [choice for node in nodes for choice in _choices(node)]
        held = [self.kinds.get(choice.name, "number") for choice in choices if isinstance(choice, Name)]
        stated = [_own_kind(choice) for choice in choices if not isinstance(choice, Name)]
        if "date" in held:
            return "date"
        kind = stated[0] if stated else "text" if "text" in held else "number"
        ordered |= any(isinstance(node, Call) and node.function in ("min", "max") for node in nodes)
        return "number" if ordered and kind == "text" else kind

    def require(self, node: Node, kind: Use) -> None:
        if isinstance(node, Name):
            self.use(node, kind)
            return
        chooses = isinstance(node, Call) and node.function in ("if", "min", "max")
        if not chooses and _own_kind(node) != kind:
            raise self.formula.error(node, _(_NEEDED[kind]))
        if isinstance(node, Call):
            arguments = list(zip(node.arguments, self.wanted(node, kind), strict=False))
            texts = [choice for argument, wanted in arguments if wanted == "text" for choice in _choices(argument)]
            self.meetings.append([choice for choice in texts if isinstance(choice, Name)])
            for argument, wanted in arguments:
                self.require(argument, wanted)

    def wanted(self, call: Call, result: Use) -> list[Use]:
        """The kind of each argument."""
        count = len(call.arguments)
        match call.function:
            case "if":
                return ["number", result, result]
            case "min" | "max" if result == "text":
                raise self.formula.error(call, _(_NEEDED[result]))
            case "min" | "max":
                return [result] * count
            case "days" | "years":
                return ["date"] * count
            case "part":
                return ["text", "number"]
            case "missing" if isinstance(call.arguments[0], Name):
                return []  # any reading shows a gap, so the name's other uses decide
            case function if function in (*COMPARISONS, "missing"):
                return [self.shared(call.arguments, ordered=function[0] in "<>")] * count
        return ["number"] * count

    def use(self, node: Name, kind: Use) -> None:
        both = {kind, self.uses.get(node.name, kind)}
        if ("date" in both and len(both) > 1) or (self.kinds.get(node.name) == "date" and kind != "date"):
            problem = _("“{name}” holds dates. Use days(from, to) or years(from, to), or compare it with a date.")
            raise self.formula.error(node, problem.format(name=node.name))
        if len(both) > 1:
            self.mixed.add(node.name)
        self.uses[node.name] = "text" if "text" in both else kind

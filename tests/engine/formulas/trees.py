"""Random syntax trees for the property tests."""

from hypothesis import settings
from hypothesis import strategies as st

from engine.formulas.syntax import COMPARISONS, Call, Number

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

UNARY = ("not", "ln", "log10", "log2", "exp", "sqrt", "abs", "floor", "logit", "missing")
BINARY = ("+", "-", "*", "/", "^", "and", "or", "min", "max", *COMPARISONS)


def call(function, *arguments):
    return Call(function, arguments)


def trees(leaves):
    def grow(operands):
        return st.one_of(
            st.builds(call, st.sampled_from(UNARY), operands),
            st.builds(call, st.sampled_from(BINARY), operands, operands),
            st.builds(call, st.just("if"), operands, operands, operands),
            # The parser makes one number of a minus sign and a number.
            st.builds(call, st.just("negate"), operands.filter(lambda node: not isinstance(node, Number))),
        )

    return st.recursive(leaves, grow, max_leaves=8)

"""The arithmetic of PTX's constant expressions, whose integers have 64 bits and are signed or not."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from warpsmith.base.errors import CompileError

UNARY = ("-", "+", "~", "!")
BINDINGS = {"|": 1, "^": 2, "&": 3, "<<": 4, ">>": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
"""The binary operators, with how tightly each binds."""
_SIGN_BIT = 1 << 63


@dataclass(frozen=True)
class Constant:
    value: int
    is_unsigned: bool


def literal(value: int, *, has_suffix: bool) -> Constant:
    return _wrapped(value, has_suffix or value >= _SIGN_BIT)


def unary(symbol: str, operand: Constant) -> Constant:
    if symbol == "!":
        return Constant(int(not operand.value), is_unsigned=False)
    if symbol == "~":
        return _wrapped(~operand.value, is_unsigned=True)
    return _wrapped(-operand.value, operand.is_unsigned) if symbol == "-" else operand


def binary(symbol: str, left: Constant, right: Constant) -> Constant:
    if symbol in ("<<", ">>"):
        return _wrapped(_OPERATIONS[symbol](left.value, right.value & 63), left.is_unsigned)
    if symbol in ("/", "%") and not right.value:
        raise CompileError("a constant in PTX divides by zero")
    is_unsigned = left.is_unsigned or right.is_unsigned or symbol == "%"
    operands = (_wrapped(each.value, is_unsigned).value for each in (left, right))
    return _wrapped(_OPERATIONS[symbol](*operands), is_unsigned)


def _wrapped(value: int, is_unsigned: bool) -> Constant:
    lowest = 0 if is_unsigned else -_SIGN_BIT
    return Constant((value - lowest) % (1 << 64) + lowest, is_unsigned)


def _quotient(dividend: int, divisor: int) -> int:
    magnitude = abs(dividend) // abs(divisor)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": operator.mod,
}

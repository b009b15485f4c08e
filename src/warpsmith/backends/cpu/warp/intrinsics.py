"""LLVM's intrinsics that work on each element of a vector by itself."""

from warpsmith.ir import types
from warpsmith.ir.instructions import Instruction
from warpsmith.ir.types import Type

_ELEMENTWISE = frozenset(
    {
        *("fma", "fmuladd", "sqrt", "fabs", "copysign", "is.fpclass"),
        *("floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"),
        *("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"),
        *("abs", "smin", "smax", "umin", "umax"),
        *("ctlz", "cttz", "ctpop", "bitreverse", "bswap", "fshl", "fshr"),
        *(f"{sign}{name}.sat" for sign in "su" for name in ("add", "sub", "shl")),
        *(f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul")),
    }
)
# These have the result's type in their names, before the operands'.
_TWO_TYPES = frozenset({"scmp", "ucmp", "fptosi.sat", "fptoui.sat"})
# The last operand of these is a constant that stays scalar.
_WITH_FLAG = ("llvm.abs.", "llvm.ctlz.", "llvm.cttz.", "llvm.is.fpclass.")


def renamed(call: Instruction, operand_type: Type) -> str | None:
    """The name of a call's intrinsic for operands of another width, if it is an elementwise one."""
    if not call.called.startswith("llvm."):
        return None
    stem = call.called.removeprefix("llvm.").rpartition(".")[0]
    if stem in _ELEMENTWISE:
        return f"llvm.{stem}.{types.mangled(operand_type)}"
    if (stem := stem.rpartition(".")[0]) in _TWO_TYPES:
        result = types.shaped_like(operand_type, types.scalar_of(call.type))
        return f"llvm.{stem}.{types.mangled(result)}.{types.mangled(operand_type)}"
    return None


def has_flag(call: Instruction) -> bool:
    return call.called.startswith(_WITH_FLAG)

"""LLVM's types, as immutable values that print as IR."""

from dataclasses import dataclass
from enum import IntEnum


class Space(IntEnum):
    """NVPTX's address spaces."""

    GENERIC = 0
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4
    LOCAL = 5


class Type:
    """The base of all types."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class OpaqueType(Type):
    """A type without a size: void, label, metadata or token."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class IntType(Type):
    bits: int

    def __str__(self) -> str:
        return f"i{self.bits}"


@dataclass(frozen=True, slots=True)
class FloatType(Type):
    name: str
    bits: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class PointerType(Type):
    space: int = 0

    def __str__(self) -> str:
        return f"ptr addrspace({self.space:d})" if self.space else "ptr"


@dataclass(frozen=True, slots=True)
class VectorType(Type):
    count: int
    element: Type

    def __str__(self) -> str:
        return f"<{self.count} x {self.element}>"


@dataclass(frozen=True, slots=True)
class ArrayType(Type):
    count: int
    element: Type

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"


@dataclass(frozen=True, slots=True)
class StructType(Type):
    """A struct. `name` is empty for a literal one, and otherwise keeps its percent sign."""

    fields: tuple[Type, ...]
    packed: bool = False
    name: str = ""

    @property
    def body(self) -> str:
        braces = "{ " + ", ".join(map(str, self.fields)) + " }"
        return f"<{braces}>" if self.packed else braces

    def __str__(self) -> str:
        return self.name or self.body


@dataclass(frozen=True, slots=True)
class FunctionType(Type):
    result: Type
    parameters: tuple[Type, ...]
    variadic: bool = False

    def __str__(self) -> str:
        return f"{self.result} ({', '.join([*map(str, self.parameters), *['...'] * self.variadic])})"


VOID = OpaqueType("void")
METADATA = OpaqueType("metadata")
I1, I8, I16, I32, I64 = (IntType(bits) for bits in (1, 8, 16, 32, 64))
HALF = FloatType("half", 16)
BFLOAT = FloatType("bfloat", 16)
FLOAT = FloatType("float", 32)
DOUBLE = FloatType("double", 64)
PTR = PointerType()


def scalar_of(type_: Type) -> Type:
    """A vector's element type, or the type itself."""
    return type_.element if isinstance(type_, VectorType) else type_


def shaped_like(model: Type, element: Type) -> Type:
    """`element`, or a vector of it if `model` is a vector."""
    return VectorType(model.count, element) if isinstance(model, VectorType) else element


def members(type_: Type) -> tuple[Type, ...]:
    """The types directly inside a struct, an array or a vector."""
    if isinstance(type_, StructType):
        return type_.fields
    if isinstance(type_, ArrayType | VectorType):
        return (type_.element,) * type_.count
    return ()


def member(type_: Type, index: int) -> Type:
    """The type at one position of a struct, an array or a vector."""
    if isinstance(type_, StructType):
        return type_.fields[index]
    assert isinstance(type_, ArrayType | VectorType)
    return type_.element


def nameless(type_: Type) -> Type:
    """A type without the names of its structs, which make no difference to a call."""
    if isinstance(type_, FunctionType):
        return FunctionType(nameless(type_.result), tuple(map(nameless, type_.parameters)), type_.variadic)
    if isinstance(type_, StructType):
        return StructType(tuple(map(nameless, type_.fields)), type_.packed)
    return ArrayType(type_.count, nameless(type_.element)) if isinstance(type_, ArrayType) else type_


def mangled(type_: Type) -> str:
    """How an overloaded intrinsic's name spells a type, such as "v4f32"."""
    if isinstance(type_, VectorType):
        return f"v{type_.count}{mangled(type_.element)}"
    if isinstance(type_, FloatType):
        return "bf16" if type_ == BFLOAT else f"f{type_.bits}"
    if isinstance(type_, PointerType):
        return f"p{type_.space:d}"
    return str(type_)

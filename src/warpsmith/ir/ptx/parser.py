"""The parser of PTX statements, as inline asm holds them."""

import re
import struct
from dataclasses import dataclass
from typing import TypeAlias

from warpsmith.base.errors import CompileError
from warpsmith.ir.ptx import constants
from warpsmith.ir.ptx.constants import Constant
from warpsmith.ir.ptx.document import without_comments


@dataclass(frozen=True)
class Name:
    """A register, a variable, a label or the sink _. An asm statement's operand is named like "$0"."""

    name: str
    selector: str = ""
    """What follows a dot: the x of %tid.x, or the b0 of a video instruction's operand."""
    prefix: str = ""
    """! before a predicate, or - before an operand of vmad."""


@dataclass(frozen=True)
class Integer:
    value: int


@dataclass(frozen=True)
class Float:
    """A floating-point literal, by its bits, so that a NaN keeps its payload."""

    bits: int
    width: int


@dataclass(frozen=True)
class Address:
    """[base+offset]. Texture instructions list further operands in the brackets."""

    base: Name | None
    offset: "Name | Integer"
    rest: "tuple[Operand, ...]" = ()


@dataclass(frozen=True)
class Vector:
    """{a, b}, or the (a, b) of a call."""

    items: "tuple[Operand, ...]"


@dataclass(frozen=True)
class Pair:
    """The two destinations d|p."""

    first: "Operand"
    second: "Operand"


Operand: TypeAlias = Name | Integer | Float | Address | Vector | Pair


@dataclass(frozen=True)
class Instruction:
    name: str
    qualifiers: tuple[str, ...]
    operands: tuple[Operand, ...]
    guard: Name | None = None

    @property
    def opcode(self) -> str:
        return ".".join((self.name, *self.qualifiers))


@dataclass(frozen=True)
class Declaration:
    """Variables, such as `.reg .b32 a, t<2>;`, whose names are a, t0 and t1."""

    space: str
    qualifiers: tuple[str, ...]
    names: tuple[str, ...]


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Directive:
    """Any other directive, such as .pragma."""

    name: str


@dataclass(frozen=True)
class Brace:
    """The start or the end of a scope. One asm statement may open a scope that a later one closes."""

    opens: bool


Statement: TypeAlias = Instruction | Declaration | Label | Directive | Brace

_TOKEN = re.compile(
    r"""0[fF][0-9a-fA-F]{8} | 0[dD][0-9a-fA-F]{16} | 0[xX][0-9a-fA-F]+U? | 0[bB][01]+U?
      | (?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?U?
      | [A-Za-z_$%][\w$]*(?:\.\w+(?:::\w+)*)*  # a name or an opcode
      | \.\w+(?:::\w+)* | << | >> | \S""",
    re.VERBOSE | re.ASCII,
)
_SPACES = (".reg", ".shared", ".local", ".param", ".global", ".const")
_MOST_NAMES = 1 << 16
_DEEPEST_NESTING = 64


class UnfinishedError(CompileError):
    """A statement could end with a semicolon, and has the token `found` instead, which is empty at the end."""

    found = ""


def parse(text: str) -> list[Statement]:
    """The statements of `text`. A syntax error is a CompileError."""
    return _Parser(text).statements()


def _is_name(token: str) -> bool:
    return re.match(r"[A-Za-z_]|[$%][\w$]", token) is not None


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(without_comments(text))
        self._position = 0
        self._depth = 0

    def statements(self) -> list[Statement]:
        statements = []
        while self._peek():
            if not self._accept(";"):
                statements.append(self._statement())
        return statements

    def _peek(self, ahead: int = 0) -> str:
        index = self._position + ahead
        return self._tokens[index] if index < len(self._tokens) else ""

    def _take(self) -> str:
        self._position += 1
        return self._peek(-1)

    def _accept(self, token: str) -> bool:
        found = self._peek() == token
        self._position += found
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._error(f"'{token}'")

    def _error(self, *expected: str) -> CompileError:
        found = f"'{self._peek()}'" if self._peek() else "the end"
        message = f"syntax error in PTX: expected {' or '.join(expected)}, found {found}"
        if "';'" not in expected:
            return CompileError(message)
        error = UnfinishedError(message)
        error.found = self._peek()
        return error

    def _statement(self) -> Statement:
        token = self._peek()
        if token in ("{", "}"):
            return Brace(opens=self._take() == "{")
        if token in _SPACES:
            return self._declaration()
        if token.startswith("."):
            while self._take() not in (";", ""):
                pass
            return Directive(token[1:])
        if _is_name(token) and self._peek(1) == ":":
            self._position += 2
            return Label(token)
        return self._instruction()

    def _declaration(self) -> Declaration:
        space = self._take()[1:]
        qualifiers = []
        while self._peek().startswith("."):
            qualifiers.append(self._take()[1:])
            if qualifiers[-1] == "align":
                self._expression()
        names = self._declared_names()
        while self._accept(","):
            names += self._declared_names()
        self._expect(";")
        return Declaration(space, tuple(qualifiers), tuple(names))

    def _declared_names(self) -> list[str]:
        name = self._name().name
        if self._accept("<"):
            count = self._term().value
            if count > _MOST_NAMES:
                raise CompileError(f"PTX declares {count} registers at once, and the limit is {_MOST_NAMES}")
            self._expect(">")
            return [f"{name}{index}" for index in range(count)]
        while self._accept("["):
            self._expression()
            self._expect("]")
        return [name]

    def _instruction(self) -> Instruction:
        guard = self._name() if self._accept("@") else None
        if not self._peek()[:1].isalpha():
            raise self._error("an instruction")
        opcode = self._take()
        # ptxas lets spaces stand between qualifiers, as macros that paste strings leave them.
        while re.match(r"\.[A-Za-z]", self._peek()):
            opcode += self._take()
        name, *qualifiers = opcode.split(".")
        return Instruction(name, tuple(qualifiers), self._operands(";", name == "call"), guard)

    def _operands(self, closer: str, in_call: bool = False) -> tuple[Operand, ...]:
        operands: list[Operand] = []
        self._descend()
        while not self._accept(closer):
            if not operands and self._peek() in ("", "}"):
                raise self._error("an operand", f"'{closer}'")
            if operands and not self._accept(","):
                raise self._error("','", f"'{closer}'")
            operand = Vector(self._operands(")")) if in_call and self._accept("(") else self._operand()
            operands.append(Pair(operand, self._name()) if self._accept("|") else operand)
        self._depth -= 1
        return tuple(operands)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            raise CompileError(f"PTX nests brackets more than {_DEEPEST_NESTING} deep")

    def _operand(self) -> Operand:
        if self._accept("{"):
            return Vector(self._operands("}"))
        if self._accept("["):
            return self._address()
        literal = self._peek(self._peek() in ("-", "+", "!"))
        if _is_name(literal) and literal != "WARP_SZ":
            return self._name()
        if re.fullmatch(r"0[fFdD]\w+|(?!0[xX])[\d.].*[.eE].*|\.\d+", literal):
            return self._float()
        return Integer(self._expression().value)

    def _name(self) -> Name:
        prefix = self._take() if self._peek() in ("!", "-") else ""
        if not _is_name(self._peek()):
            raise self._error("a name")
        name, _, selector = self._take().partition(".")
        return Name(name, selector, prefix)

    def _address(self) -> Address:
        base = self._name() if _is_name(self._peek()) else None
        offset: Name | Integer = Integer(0)
        if base and self._peek() == "+" and _is_name(self._peek(1)):
            self._take()
            offset = self._name()
        elif self._peek() not in ("]", ","):
            offset = Integer(self._expression().value)
        if self._accept(","):
            return Address(base, offset, self._operands("]"))
        self._expect("]")
        return Address(base, offset)

    def _float(self) -> Float:
        negative = self._accept("-")
        self._accept("+")
        token = self._peek()
        if re.fullmatch(r"0[fFdD]\w+", token):
            bits, width = int(token[2:], 16), 4 * len(token[2:])
        elif token[-1].isdigit() or token.endswith("."):
            bits, width = int.from_bytes(struct.pack(">d", float(token))), 64
        else:
            raise self._error("a number")
        self._take()
        return Float(bits ^ negative << (width - 1), width)

    def _expression(self, tightest: int = 0) -> Constant:
        value = self._term()
        while constants.BINDINGS.get(self._peek(), 0) > tightest:
            symbol = self._take()
            value = constants.binary(symbol, value, self._expression(constants.BINDINGS[symbol]))
        return value

    def _term(self) -> Constant:
        self._descend()
        if self._peek() in constants.UNARY:
            value = constants.unary(self._take(), self._term())
        elif self._accept("("):
            value = self._expression()
            self._expect(")")
        else:
            value = self._integer()
        self._depth -= 1
        return value

    def _integer(self) -> Constant:
        digits = self._peek().replace("WARP_SZ", "32").removesuffix("U")
        try:
            value = int(digits, 8 if re.match(r"0\d", digits) else 0)
        except ValueError:
            raise self._error("an operand") from None
        return constants.literal(value, has_suffix=self._take().endswith("U"))

"""Parses a formula in mathematical notation. Python's parser would not accept `2x` or `x^2` as intended.

sum      =  product, then any number of  + product  or  - product
product  =  signed, then any number of  * signed  or  / signed  or just  power
signed   =  power, after any number of  +  or  -
power    =  atom, then optionally  ^ signed
atom     =  a number, x, y, a constant, (sum), or function(sum, …)
"""

import re
from functools import lru_cache
from math import e, isfinite, pi
from unicodedata import normalize

from glassnet.core.errors import InputError, abbreviate
from glassnet.core.i18n import _

from .operations import FUNCTIONS, Program

MAX_NESTING_DEPTH = 30
MAX_FORMULA_LENGTH = 300

CONSTANTS = {"pi": pi, "e": e}
NAMES = ["x", "y", *CONSTANTS, *FUNCTIONS]
NAME_PATTERN = re.compile("|".join(sorted(NAMES, key=len, reverse=True)))
NUMBER_PATTERN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?")
TOKEN_PATTERN = re.compile(rf"{NUMBER_PATTERN.pattern}|[a-z_]+|\S")
ASSIGNMENT_PREFIX = re.compile(r"^\s*[flz]\s*(\(\s*x\s*,\s*y\s*\))?\s*=")
SYMBOL_REPLACEMENTS = str.maketrans("−–×·⋅÷[]{}", "--***/()()") | str.maketrans({"π": " pi ", "√": " sqrt"})
END_TOKEN = ""


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Program:
    parser = Parser(tokenize(text))
    parser.parse_sum()
    parser.expect(END_TOKEN)
    if not {"x", "y"} & set(parser.program):
        raise InputError("", _("Use x or y in the formula, as in x^2 + 3y^2."))
    return tuple(parser.program)


def tokenize(text: str) -> list[str]:
    # NFKC converts full-width characters and superscript digits to ASCII, so ^ is inserted before
    # superscripts first.
    normalized = normalize("NFKC", re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)).lower()
    normalized = ASSIGNMENT_PREFIX.sub("", normalized).translate(SYMBOL_REPLACEMENTS).replace("**", "^")
    tokens = []
    for token in TOKEN_PATTERN.findall(normalized):
        names = NAME_PATTERN.findall(token)
        if "".join(names) == token:
            tokens += names  # `xy` is split into the tokens x and y
        elif token in "+-*/^()," or NUMBER_PATTERN.fullmatch(token):
            tokens.append(token)
        else:
            error_message = _("Unknown name “{word}”. Use numbers, + - * / ^, brackets, and {names}.")
            raise InputError("", error_message, word=abbreviate(token), names=", ".join(NAMES))
    if not tokens:
        raise InputError("", _("Use x or y in the formula, as in x^2 + 3y^2."))
    return tokens


class Parser:
    """A recursive descent parser.

    Each `parse_` method reads one grammar rule, and appends its operations to `program`.
    """

    def __init__(self, tokens: list[str]) -> None:
        self.remaining_tokens = [END_TOKEN, *reversed(tokens)]
        self.program: list[str | float] = []
        self.depth = 0

    @property
    def next_token(self) -> str:
        return self.remaining_tokens[-1]

    def accept(self, *tokens: str) -> str | None:
        return self.remaining_tokens.pop() if self.next_token in tokens else None

    def expect(self, token: str) -> None:
        if self.accept(token) is not None:
            return
        if self.next_token in (END_TOKEN, ")"):
            raise InputError("", _("The brackets are unbalanced. Each ( needs a matching )."))
        if self.next_token == ",":
            raise InputError("", _("A comma belongs only in min(a, b) or max(a, b). Write decimals as 0.5."))
        raise InputError(
            "", _("Put an operator before {number}, as in x*2 or x^2."), number=abbreviate(self.next_token)
        )

    def parse_sum(self) -> None:
        self.parse_product()
        while operator := self.accept("+", "-"):
            self.parse_product()
            self.program.append(operator)

    def parse_product(self) -> None:
        self.parse_signed()
        while (operator := self.accept("*", "/")) or self.next_token in (*NAMES, "("):
            self.parse_signed()
            self.program.append(operator or "*")

    def parse_signed(self) -> None:
        """Parses the `signed` rule, and enforces `MAX_NESTING_DEPTH`, since every recursive rule calls this
        method.
        """
        if self.depth > MAX_NESTING_DEPTH:
            raise InputError(
                "", _("The formula may be nested at most {max} deep. Simplify it."), max=MAX_NESTING_DEPTH
            )
        self.depth += 1
        if operator := self.accept("+", "-"):
            self.parse_signed()
            self.program += ["negative"] if operator == "-" else []
        else:
            self.parse_power()
        self.depth -= 1

    def parse_power(self) -> None:
        self.parse_atom()
        if self.accept("^"):
            self.parse_signed()
            self.program.append("^")

    def parse_atom(self) -> None:
        token = self.remaining_tokens.pop()
        if token == "(":
            self.parse_sum()
            self.expect(")")
        elif token in FUNCTIONS:
            self.parse_call(token)
        elif token in NAMES:
            self.program.append(CONSTANTS.get(token, token))
        elif NUMBER_PATTERN.fullmatch(token):
            self.parse_number(token)
        elif token == END_TOKEN:
            raise InputError("", _("The formula is incomplete. End it with a number, x, y or a bracket."))
        else:
            raise InputError(
                "", _("An operand is missing before “{sign}”. Put a number, x or y there."), sign=token
            )

    def parse_number(self, digits: str) -> None:
        if not isfinite(float(digits)):
            raise InputError("", _("{number} is too large. Use a smaller number."), number=abbreviate(digits))
        self.program.append(float(digits))

    def parse_call(self, name: str) -> None:
        arity = FUNCTIONS[name].arity
        for separator in "(,"[:arity]:
            if not self.accept(separator):
                example = f"{name}({', '.join('xy'[:arity])})"
                raise InputError("", _("Write {name} as in {example}."), name=name, example=example)
            self.parse_sum()
        self.expect(")")
        self.program.append(name)

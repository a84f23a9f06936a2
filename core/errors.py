"""The error that invalid input raises."""

from typing import Any

from .i18n import _

MAX_QUOTED_LENGTH = 30


class InputError(ValueError):
    """Invalid user input: the name of the field, and a message template that describes the valid values."""

    def __init__(self, field: str, template: str, /, **values: Any) -> None:
        # `names` lists the valid choices, so an empty string means that there are none
        if values.get("names") == "":
            template = _("This field has no valid values here. Omit it.")
        super().__init__(field, template)
        self.field, self.template, self.values = field, template, values

    def __str__(self) -> str:
        text = ": ".join(filter(None, [self.field, self.template.format(**self.values)]))
        return text.encode(errors="replace").decode()  # JSON allows lone surrogates, but pydantic does not


def abbreviate(value: object) -> str:
    """Returns the start of `value`'s text, for quoting user input in an error message."""
    text = str(value)
    return text if len(text) <= MAX_QUOTED_LENGTH else f"{text[:MAX_QUOTED_LENGTH]}…"

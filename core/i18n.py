"""The translation marker. The core's messages are English, and the server translates them."""


def _(text: str) -> str:
    """Marks `text` for translation."""
    return text

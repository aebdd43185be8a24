"""Users' text as something to match, and as part of a file's name."""

import unicodedata
from urllib.parse import quote


def fold(text: str) -> str:
    """The form in which names and values are compared: any letter case, any spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def file_name(text: str) -> str:
    """The text, with all but letters, digits and `_.-~` percent-encoded."""
    name = "".join(character if character.isalnum() else quote(character, "") for character in text)
    return f"%2E{name[1:]}" if name.startswith(".") else name

"""These rules shape the text that a person will read."""


def printable(text: str) -> str:
    """Put outside text on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def count_of(number: int, noun: str) -> str:
    """Write a number with its noun, such as `1 game` or `1,230 games`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"

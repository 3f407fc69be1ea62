"""Identifiers that every redacting sink loses, unless the policy says otherwise.

Each pattern either is bounded or starts only at the start of a run, so it takes linear time.
"""

from typing import Literal

BuiltInPattern = Literal["card", "email", "iban", "phone"]

BUILT_IN_PATTERNS: dict[BuiltInPattern, str] = {
    "card": r"(?<!\d)(?<!\d[.-])[2-6]\d{3}(?P<gap>[ -]?)"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{5})(?!\d)",
    "email": r"(?<![\w.%+-])[\w.%+-]+(?:'[\w.%+-]+)?[@\uff20][\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}",
    "iban": r"\b(?:[A-Z]{2}\d{2}(?:[ \xa0-]?[A-Z\d]{4}){2,7}(?:[ \xa0-]?[A-Z\d]{1,3})?"
    r"|[a-z]{2}\d{2} ?(?:[a-z]{4})?(?: ?\d){10,26})\b",
    "phone": r"(?<![\w+])\+\d(?:[ \xa0().-]{0,2}\d){7,14}(?!\d)",
}

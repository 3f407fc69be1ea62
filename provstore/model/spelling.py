"""Which spellings are one subject id, and which only look alike."""

import hashlib
import re
import unicodedata

# Unicode's default-ignorable code points, which a paste brings along unseen.
_INVISIBLE = re.compile(
    r"[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_DASHES = r"\-\u2010-\u2015\u2212"
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_NUMBER = re.compile(rf"\(?\+[0-9\s()./{_DASHES}]*[0-9]")
UUID = re.compile(r"([0-9a-f]{8})(-?)([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{4})\2([0-9a-f]{12})")
_SEPARATORS = re.compile(rf"[\s_.:/{_DASHES}]+")


def normalised(subject_id: str) -> str:
    """One spelling for one id. Letter case is folded only where it is known not to matter."""
    text = _visible(subject_id) or subject_id
    lower = text.lower()
    if "@" in text:
        bare = lower[1:-1].strip() if lower[0] + lower[-1] == "<>" else lower
        return address if _ADDRESS.fullmatch(address := bare.removeprefix("mailto:")) else text
    if _NUMBER.fullmatch(text):
        # In `+44 (0)7700`, the zero is what a caller from abroad leaves out.
        return "+" + re.sub(r"\(0\)|\D", "", text)
    if uuid := UUID.fullmatch(lower):
        return "-".join(uuid.group(1, 3, 4, 5, 6))
    return text


def likeness(subject_id: str) -> str:
    """What ids share that differ only in letter case or in the kind of separator."""
    return folded(normalised(subject_id))


def folded(text: str) -> str:
    return _SEPARATORS.sub("-", _visible(text).casefold())


def as_in_format_1(subject_id: str) -> str:
    """The spelling from which a store of format 1 made its pseudonyms."""
    text = unicodedata.normalize("NFC", subject_id.strip())
    is_case_blind = _ADDRESS.fullmatch(text) or ("-" in text and UUID.fullmatch(text.lower()))
    return text.lower() if is_case_blind else text


def tag(spelling: str) -> str:
    """Sixteen bits that stand beside a copy for its subject: too few to say who it is."""
    return hashlib.sha256(spelling.casefold().encode()).hexdigest()[:4]


def _visible(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return text.strip()

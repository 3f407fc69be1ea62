"""Caps a body as it arrives: its size, and how much parsing it as JSON would build."""

from starlette.types import Message, Receive

from provstore.errors import LimitExceeded
from provstore.model import limits


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitExceeded(f"The body is larger than {limit // 2**20} MiB.")


def capped(receive: Receive, limit: int, *, is_json: bool) -> Receive:
    """A few bytes of JSON make a large Python object, and a larger report of its mistake."""
    size = values = parts = 0
    last = b""

    async def counting() -> Message:
        nonlocal size, values, parts, last
        message = await receive()
        chunk = message.get("body", b"")
        size += len(chunk)
        check_size(size, limit)
        if is_json:
            # Punctuation inside strings counts too, so this can only overestimate.
            dense = chunk.translate(None, b" \t\r\n")
            values += dense.count(b",")
            parts += dense.count(b"{") + dense.count(b"[") + (last + dense).count(b'":')
            last = dense[-1:] or last
            _check_counts(values, parts)
        return message

    return counting


def _check_counts(values: int, parts: int) -> None:
    if values > limits.BODY_VALUES:
        raise LimitExceeded(f"The body has more than {limits.BODY_VALUES:,} values.")
    if parts > limits.BODY_PARTS:
        raise LimitExceeded(
            f"The body has more than {limits.BODY_PARTS:,} fields, objects and lists."
        )

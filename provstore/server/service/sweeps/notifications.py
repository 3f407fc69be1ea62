"""Tells a ticket system of sweeps and deadlines, as Standard Webhooks lays down.

Each event is read off the graph and stored as a notice, which stays due until the endpoint has
taken it. So no write has to remember to notify, and neither a restart nor an outage loses one.
"""

import asyncio
import logging
from datetime import UTC, datetime

import aiohttp
import orjson

from provstore.model.notifications import Endpoint
from provstore.recall.signing import Signer
from provstore.server.graph.connection import Row
from provstore.server.state import Store

AT_ONCE = 16
WARNING_DAYS = 7
LONGEST_PAUSE_SECONDS = 3_600
UNDELIVERED = "The endpoint of `[notifications]` has not taken a message. It will be sent again."

log = logging.getLogger(__name__)


async def keep_sending(store: Store) -> None:
    """Runs for as long as the server does, beside the upkeep, which no endpoint may hold up."""
    if not (wanted := store.policy.notifications):
        return
    started_at = datetime.now(UTC).isoformat()
    # The limit is on the whole exchange, so an endpoint that trickles is cut off too.
    timeout = aiohttp.ClientTimeout(total=wanted.timeout_seconds)
    async with aiohttp.ClientSession(timeout=timeout) as session:
        while True:
            try:
                await _collect(store, started_at)
                while await _send_some(store, session, wanted.endpoint(), wanted.timeout_seconds):
                    pass
                await _warn_of_failures(store)
            except Exception:
                log.exception("background work failed", extra={"job": "notifications"})
            await asyncio.sleep(store.settings.upkeep_seconds)


async def _collect(store: Store, started_at: str) -> None:
    await store.graph.run("sweeps/notices/completed", started_at=started_at)
    await store.graph.run("sweeps/notices/stuck")
    await store.graph.run("sweeps/notices/due", warning_days=WARNING_DAYS)


async def _send_some(
    store: Store, session: aiohttp.ClientSession, endpoint: Endpoint, timeout: float
) -> bool:
    """Whether the endpoint took any. One that takes none is left alone until the next round."""
    notices = await store.graph.run("sweeps/notices/claim", limit=AT_ONCE, seconds=2 * timeout)
    taken = await asyncio.gather(*(_send(session, endpoint, notice) for notice in notices))
    results = [
        {
            "notice_id": notice["notice_id"],
            "is_taken": is_taken,
            "pause": min(
                store.settings.upkeep_seconds * 2 ** min(notice["failures"], 20),
                LONGEST_PAUSE_SECONDS,
            ),
        }
        for notice, is_taken in zip(notices, taken, strict=True)
    ]
    await store.graph.run("sweeps/notices/settle", results=results)
    return any(taken)


async def _send(session: aiohttp.ClientSession, endpoint: Endpoint, notice: Row) -> bool:
    body = orjson.dumps(notice["message"], option=orjson.OPT_SORT_KEYS)
    headers = Signer(endpoint.key).headers(notice["notice_id"], body.decode())
    try:
        async with session.post(
            endpoint.url, data=body, headers=headers, allow_redirects=False
        ) as reply:
            if 200 <= reply.status < 300:
                return True
            cause = f"status {reply.status}"
    except (aiohttp.ClientError, TimeoutError) as error:
        cause = type(error).__name__  # its text has the URL, which may hold a secret
    log.warning("a notification was not taken", extra={"cause": cause})
    return False


async def _warn_of_failures(store: Store) -> None:
    is_failing = await store.graph.run("sweeps/notices/failing")
    others = [warning for warning in store.warnings if warning != UNDELIVERED]
    store.warnings[:] = [*others, UNDELIVERED] if is_failing else others

"""Brings requests into a database that lacks them: one of format 1, or one that was restored."""

from datetime import datetime
from functools import partial

from provstore.model.access import Caller
from provstore.model.regulations import right_of
from provstore.model.requests import Facts
from provstore.server.graph.connection import Row, Transaction
from provstore.server.journal_file import Entry
from provstore.server.service.sweeps.requests import joining
from provstore.server.service.sweeps.requests.history import History
from provstore.server.state import Store


async def repeat(store: Store, caller: Caller, entry: Entry) -> None:
    async def work(transaction: Transaction) -> None:
        if entry.action == "report":
            await joining.write_report(transaction, caller, **entry.fields)
        else:
            step = "change" if "change" in entry.fields else "name_askers"
            await transaction.run(f"sweeps/requests/{step}", tenant=caller.tenant, **entry.fields)

    await store.graph.transaction(work)


async def migrate(store: Store) -> None:
    """Earlier sweeps and reports join their requests in the order in which they were made."""
    for made in await store.graph.run("sweeps/requests/unattached"):
        await store.graph.transaction(partial(_adopt, store, made))


async def _adopt(store: Store, made: Row, transaction: Transaction) -> None:
    history = await History.lock(store.keys, transaction, made["tenant"], made["reference"])
    history.now = datetime.fromisoformat(made["at"])
    given = Facts(right=right_of(made["kind"], made["is_correction"]), **made["facts"])
    await joining.join(history, made["by"], None, given)
    await history.run("sweeps/requests/attach", node=made["node"])

"""Ad-hoc Cypher for analysts. Nothing can keep it to one tenant, so the token must allow all."""

from provstore.errors import Forbidden, InvalidRequest, Overloaded
from provstore.model.access import Caller, Role
from provstore.model.queries import CypherRequest, QueryResult
from provstore.server.graph import cypher_text
from provstore.server.service.queries import proofreading, query_arguments, query_log
from provstore.server.state import Store

# Each may keep a processor of Neo4j's busy until its time is up.
AT_ONCE = 2

_running: set[object] = set()


async def run(store: Store, caller: Caller, request: CypherRequest) -> QueryResult:
    caller.require(Role.ANALYST)
    if await would_read_too_much(store, caller):
        raise Forbidden(
            "This store has several tenants, and ad-hoc Cypher would read them all.",
            remedy="Use a saved query, or ask for a token made with `--all-tenants`.",
        )
    parameters, subject_ids = {"tenant": caller.tenant, **request.parameters}, set[str]()
    for name in set(request.subject_parameters):
        ids = query_arguments.subject_ids(name, given := parameters[name])
        pseudonyms = [store.keys.pseudonym(caller.tenant, id_) for id_ in ids]
        parameters[name] = [*pseudonyms] if isinstance(given, list) else pseudonyms[0]
        subject_ids.update(pseudonyms)
    if not request.query.strip():
        raise InvalidRequest("The query is empty.", remedy="", field="query")

    async def answer() -> QueryResult:
        return await proofreading.run(store, request.query, parameters, request.limit)

    asked = {"text": cypher_text.without_values(request.query), "subject_ids": sorted(subject_ids)}
    if len(_running) >= AT_ONCE:
        raise Overloaded(f"{AT_ONCE} ad-hoc queries are running already.")
    _running.add(answer)
    try:
        return await query_log.recorded(store, caller, asked, answer)
    finally:
        _running.remove(answer)


async def would_read_too_much(store: Store, caller: Caller) -> bool:
    """Whether the store has other tenants, which the caller's token does not allow."""
    if caller.all_tenants or caller.has(Role.ADMIN):
        return False
    return bool(await store.graph.run("reports/other_tenant", tenant=caller.tenant))

"""Makes the document. It has no time of day and no report's id, so asking again repeats it."""

from datetime import date

import jinja2

from provstore.model.access import Caller
from provstore.model.subjects import AccessAnswer, AccessRequest, AnswerRequest
from provstore.server.graph.connection import Row
from provstore.server.keys import PSEUDONYM
from provstore.server.service.queries import access_reports, names
from provstore.server.service.queries.answer import summary
from provstore.server.state import Store

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "day": lambda time: f"{(day := date.fromisoformat(time[:10])).day} {day:%b %Y}",
    "records": lambda count: f"{count:,} record{'s' * (count != 1)}",
    "thousands": "{:,}".format,
}


async def make(store: Store, caller: Caller, request: AnswerRequest) -> AccessAnswer:
    asked = AccessRequest(**request.model_dump(exclude={"addressee", "sender"}))
    report = await access_reports.gather(store, caller, asked)
    theirs = report["subject_ids"] + report["linked_subject_ids"]
    known = await names.look_up(store, caller, theirs)
    given = dict(zip(report["subject_ids"], request.subject_ids, strict=True))
    spelt = {id_: (id_ in known and known[id_].own_id) or given.get(id_, id_) for id_ in theirs}
    own_ids = {id_: own for id_, own in spelt.items() if not PSEUDONYM.fullmatch(own)}
    items = [item for item in report["items"] if summary.is_record(item)]
    html = _TEMPLATES.get_template("answer.html").render(
        request=request,
        made_at=report["made_at"],
        ids=list(own_ids.values()),
        unmatched=[own for id_, own in own_ids.items() if id_ in report["unmatched_subject_ids"]],
        found=summary.of(items, await _suppliers(store, caller, items, theirs), store.policy.sinks),
    )
    file_name = f"your-data-{report['made_at'][:10]}.html"
    return AccessAnswer.model_validate(
        report | {"html": html, "file_name": file_name, "record_count": len(items)}
    )


async def _suppliers(
    store: Store, caller: Caller, items: list[Row], theirs: list[str]
) -> dict[str, str]:
    """What to call each source's supplier. Systems and organisations are named, and people not."""
    ids = {
        name: store.keys.pseudonym(caller.tenant, name)
        for name in {item["source_principal"] for item in items if item["kind"] == "source"}
    }
    suppliers = [{"name": name, "subject_id": id_} for name, id_ in ids.items()]
    (found,) = await store.graph.run("reports/suppliers", tenant=caller.tenant, suppliers=suppliers)
    people = {*found["people"], *(name for name in ids if "@" in name or PSEUDONYM.search(name))}
    called = dict.fromkeys(found["logins"], "our own staff or systems")
    called |= dict.fromkeys(people, "another person")
    return {name: summary.YOU if ids[name] in theirs else called.get(name, name) for name in ids}

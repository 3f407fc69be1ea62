"""Whether each sink's connector sees its copies, and a person's word on those that it does not."""

from fastapi import Response

from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.sweeps import Attestation
from provstore.server.console.fields import Done, Entries, Form
from provstore.server.console.markup import address, counted
from provstore.server.console.pages.sweeps import STATEMENT
from provstore.server.console.routing import form, page
from provstore.server.console.visit import Visit
from provstore.server.service.sweeps import attestations, checks


@form("/connectors", Role.PRIVACY)
async def check(visit: Visit) -> Form:
    async def act(_: Entries) -> Done:
        found = await checks.check_all(*visit.asking)
        return Done(await visit.keep_for("/connectors/checked", **found.model_dump(mode="json")))

    intro = "This reads each store that the server can reach. It deletes nothing."
    return Form("Check the connectors", "Check them", act, intro, back=address("/actions"))


@page("/connectors/checked", Role.PRIVACY)
async def checked_connectors(visit: Visit) -> Response:
    return await visit.page("connectors", **await visit.kept())


@form("/unaccounted", Role.PRIVACY)
async def unaccounted(visit: Visit) -> Form:
    found = await checks.unaccounted(*visit.asking, sink := visit.text("sink"))

    async def act(entries: Entries) -> Done:
        count = await attestations.attest(*visit.asking, checked(Attestation, sink=sink, **entries))
        return Done(address(""), f"You attested {counted(count, 'copy', 'copies')} in {sink}.")

    intro = (
        f"The store behind {sink} does not show these copies, and nothing explains why. Its "
        "connector may be reading the wrong place, where an erasure would miss them. Have that "
        "checked first. Attest only if you know that all of them are gone."
    )
    values = {"copies": found.model_dump()["copies"]}
    title, fields = "Unaccounted copies", [STATEMENT]
    return Form(title, "Attest", act, intro, fields, address(""), True, "unaccounted", values)

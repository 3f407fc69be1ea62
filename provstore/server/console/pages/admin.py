"""Tokens and the audit."""

from fastapi import Response

from provstore.errors import NotFound
from provstore.model.access import Role, TokenRequest
from provstore.model.base import checked
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address
from provstore.server.console.pages.policy import SECRET_SECONDS
from provstore.server.console.routing import form, page
from provstore.server.console.visit import Visit
from provstore.server.service.admin import audits, tokens

_ROLES = {
    "privacy": "answers requests, and sees people's own ids",
    "analyst": "runs Cypher",
    "verifier": "checks claims",
    "approver": "declassifies, renews and opens diagnostic windows",
    "writer": "records objects and asks for decisions",
    "authority": "records trusted sources",
    "linker": "links a person's ids",
    "worker": "deletes copies",
    "admin": "does everything",
}


@page("/tokens", Role.ADMIN)
async def listed(visit: Visit) -> Response:
    return await visit.page("tokens", tokens=await tokens.list_all(*visit.asking))


@form("/token/create", Role.ADMIN)
async def create(visit: Visit) -> Form:
    async def act(entries: Entries) -> Done:
        made = await tokens.create(*visit.asking, checked(TokenRequest, **entries))
        shown = {"what": f"The token for {made['name']}", "secret": made["token"]}
        return Done(await visit.keep_for("/secret", SECRET_SECONDS, **shown), "The token is made.")

    roles = {name: f"{name}: {job}" for name, job in _ROLES.items()}
    fields = [
        Field("name", "Name", hint="The person or program that will use it.", required=True),
        Field("roles", "Roles", "choices", required=True, options=roles),
        Field("tenant", "Tenant", hint="If not yours."),
        Field("sinks", "Sinks", "names", "For a worker: those whose copies it may delete."),
        Field("all_tenants", "As an analyst, it may query every tenant", "check"),
    ]
    return Form("Make a token", "Make the token", act, "", fields, address("/tokens"))


@page("/secret")
async def secret(visit: Visit) -> Response:
    return await visit.page("secret", minutes=SECRET_SECONDS // 60, **await visit.kept())


@form("/token/revoke", Role.ADMIN)
async def revoke(visit: Visit) -> Form:
    known = {each["token_id"]: each for each in await tokens.list_all(*visit.asking)}
    if not (token := known.get(visit.text("id"))):
        raise NotFound("There is no such token.")

    async def act(_: Entries) -> Done:
        await tokens.revoke(*visit.asking, token["token_id"])
        return Done(address("/tokens"), f"The token of {token['name']} is revoked.")

    intro = f"This token of {token['name']}, in {token['tenant']}, stops working at once."
    if token["token_id"] == visit.caller.token_id:
        intro += " You signed in with it, so your session ends too."
    return Form("Revoke a token", "Revoke it", act, intro, back=address("/tokens"), is_grave=True)


@form("/audit", Role.ADMIN)
async def audit(visit: Visit) -> Form:
    async def act(_: Entries) -> Done:
        return Done(await visit.keep_for("/audit/result", **await audits.audit(*visit.asking)))

    intro = "This checks every object of every tenant against the rules, so it can take minutes."
    return Form("Audit", "Run the audit", act, intro, back=address(""))


@page("/audit/result", Role.ADMIN)
async def audited(visit: Visit) -> Response:
    found = await visit.kept()
    breaches = [{"parent_id": None} | breach for breach in found["breaches"]]
    return await visit.page("audit", **found | {"breaches": breaches})

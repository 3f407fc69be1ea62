"""Sweeps: the list, one sweep's progress, what a person adds to it, and its receipt."""

from fastapi import Response

from provstore.model.access import Role
from provstore.model.base import checked
from provstore.model.queries import USUAL_ROWS
from provstore.model.sweep_kinds import KINDS
from provstore.model.sweeps import Attestation, SinkProgress, Sweep
from provstore.server.console.fields import Done, Entries, Field, Form
from provstore.server.console.markup import address, kind_in_words
from provstore.server.console.routing import form, page
from provstore.server.console.selecting import READABLE
from provstore.server.console.visit import Visit, download
from provstore.server.graph.connection import Row
from provstore.server.service.browsing import details, records
from provstore.server.service.sweeps import lifecycle, receipts

STATEMENT = Field("statement", "How do you know that they are gone?", "prose", READABLE, True)

# The others are routine, and would crowd these out.
_ASKED_FOR = [name for name, kind in KINDS.items() if not (kind.by_clock or kind.renews)]
_EFFECTS = {
    "erase": "erased",
    "expire": "erased",
    "revoke": "revoked",
    "supersede": "stale",
    "restrict": "restricted",
    "withdraw": "purpose stopped",
    "reclassify": "relabelled",
    "renew": "kept longer",
}


def members(sweep: Sweep) -> list[Row]:
    if not (impact := sweep.impact):
        return []
    held, rebuilt = set(impact.held_ids), set(impact.rebuild_ids)
    effects = dict.fromkeys(impact.object_ids, _EFFECTS.get(sweep.kind, sweep.kind))
    effects |= dict.fromkeys(impact.revoked_ids, _EFFECTS["revoke"])
    return [
        {
            "object_id": id_,
            "effect": f"{effect}, but kept under a hold" if id_ in held else effect,
            "afterwards": "to be rebuilt" if id_ in rebuilt else None,
        }
        for id_, effect in effects.items()
    ]


@page("/sweeps", Role.PRIVACY)
async def listed(visit: Visit) -> Response:
    limit, kind = visit.rows_for("sweeps"), visit.text("kind")
    if kind == "unfinished":
        found = await records.unfinished_sweeps(*visit.asking, limit)
    else:
        kinds = [kind] if kind else _ASKED_FOR
        found = await records.sweeps(*visit.asking, kinds, limit, visit.day("until"))
    return await visit.page("sweeps", sweeps=found)


@page("/sweep", Role.PRIVACY)
async def progress(visit: Visit) -> Response:
    sweep = await lifecycle.read(*visit.asking, sweep_id := visit.exactly("id"))
    if sweep.envelope_count <= USUAL_ROWS or visit.text("all"):
        sweep = await lifecycle.read(*visit.asking, sweep_id, impact=True)
    is_held = sweep.held_envelope_count or any(sink.held for sink in sweep.sinks)
    response = await visit.page(
        "sweep",
        sweep=sweep,
        sinks=[*map(_as_row, sweep.sinks)],
        members=members(sweep),
        holds=await details.holds_blocking(*visit.asking, sweep_id) if is_held else [],
        **await details.of_sweep(*visit.asking, sweep_id),
    )
    if visit.text("follow") and sweep.is_moving:
        response.headers["Refresh"] = "3"
    return response


@page("/sweep/copies", Role.PRIVACY)
async def open_copies(visit: Visit) -> Response:
    found = await lifecycle.open_copies(*visit.asking, visit.exactly("id"))
    return await visit.page("copies", copies=found.model_dump()["copies"], back=_page(visit))


@page("/sweep/receipt", Role.PRIVACY)
async def receipt(visit: Visit) -> Response:
    signed = await receipts.issue(*visit.asking, visit.exactly("id"))
    content = Response(signed.model_dump_json(indent=2), media_type="application/json")
    return download(content, f"receipt-{signed.receipt.reference or signed.receipt.sweep_id}.json")


@form("/sweep/attest", Role.PRIVACY)
async def attest(visit: Visit) -> Form:
    sink = visit.text("sink")

    async def act(entries: Entries) -> Done:
        attestation = checked(Attestation, sink=sink, **entries)
        await lifecycle.attest(*visit.asking, visit.exactly("id"), attestation)
        return Done(_page(visit), f"Your word on the copies in {sink} is recorded.")

    intro = (
        f"Give your word that this sweep's open copies in {sink} are gone. The receipt will say "
        "that they were attested, and were not read back."
    )
    return Form("Attest that copies are gone", "Attest", act, intro, [STATEMENT], _page(visit))


@form("/sweep/told", Role.PRIVACY)
async def told(visit: Visit) -> Form:
    sweep, sink = await lifecycle.read(*visit.asking, visit.exactly("id")), visit.text("sink")
    back = address("/request", id=sweep.reference) if sweep.reference else _page(visit)

    async def act(_: Entries) -> Done:
        await lifecycle.mark_notified(*visit.asking, sweep.sweep_id, sink)
        return Done(back, f"{sink} is marked as told.")

    noun = kind_in_words(sweep.kind).lower()
    under = f" under {sweep.reference}" if sweep.reference else ""
    intro = (
        f"Confirm that you have told {sink} of the {noun}{under}. provstore does not write to "
        "them. Your name and the time are recorded, and cannot be taken back."
    )
    return Form("Mark a recipient as told", "Mark as told", act, intro, back=back)


@form("/sweep/recheck", Role.PRIVACY)
async def recheck(visit: Visit) -> Form:
    async def act(_: Entries) -> Done:
        await lifecycle.recheck(*visit.asking, visit.exactly("id"))
        return Done(_page(visit), "The stores are being read again.")

    intro = "A copy that has come back, as after a restore, reopens the sweep and is deleted."
    return Form("Read the stores again", "Read them again", act, intro, back=_page(visit))


@form("/sweep/lift", Role.PRIVACY)
async def lift(visit: Visit) -> Form:
    sweep = await lifecycle.read(*visit.asking, visit.exactly("id"))
    noun = kind_in_words(sweep.kind).lower()

    async def act(_: Entries) -> Done:
        await lifecycle.lift(*visit.asking, sweep.sweep_id)
        return Done(_page(visit), f"The {noun} is lifted.")

    whose = f"The data of {', '.join(sweep.subject_ids)}" if sweep.subject_ids else "The data"
    what_for = f" for {', '.join(sweep.purposes)}" if sweep.purposes else ""
    intro = f"{whose} can be used again{what_for}, unless something else stands on it."
    return Form(f"Lift the {noun}", f"Lift the {noun}", act, intro, back=_page(visit))


def _as_row(sink: SinkProgress) -> Row:
    is_unread = sink.needs_person or sink.connector in ("worker", "webhook")
    may_attest = sink.failed or sink.unaccounted or (sink.pending and is_unread)
    return sink.model_dump() | {"total": sink.total, "open": sink.open, "may_attest": may_attest}


def _page(visit: Visit) -> str:
    return address("/sweep", id=visit.exactly("id"))

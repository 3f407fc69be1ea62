"""A correction made in place: the row or file that held the old object now holds the new one."""

from provstore.errors import Conflict, InvalidRequest
from provstore.model.access import Caller
from provstore.model.decisions import REASONS, DecisionRequest
from provstore.model.sweeps import SweepRequest
from provstore.server.graph.connection import Row, Transaction
from provstore.server.service.decisions import disclosures
from provstore.server.state import Store


async def settle_copies(
    store: Store, transaction: Transaction, caller: Caller, request: SweepRequest, is_repeated: bool
) -> None:
    """Hand the old objects' copies to the replacement, if the request says that it is in them."""
    this = {"tenant": caller.tenant, "sweep_id": request.sweep_id}
    if not request.in_place and (request.in_place is False or is_repeated):
        return
    copies = await transaction.run(
        "sweeps/uncorrected_copies", **this, replacement_id=request.replacement_id
    )
    if copies and not request.in_place:
        sinks = ", ".join(sorted({copy["sink"] for copy in copies}))
        raise InvalidRequest(
            f"The old object has a copy in {sinks}, where the replacement has none.",
            remedy="If you corrected that copy where it lies, say `in_place` true (--in-place) to "
            "keep it. Say false (--not-in-place) to have it deleted.",
            field="in_place",
        )
    if is_repeated or request.dry_run:
        # A restore may have lost the replacement. The copies then stay, within reach of erasure.
        copy_ids = [copy["copy_id"] for copy in copies]
        await transaction.run("sweeps/spare_copies", **this, copy_ids=copy_ids)
        return
    for copy in copies:
        await _hand_over(store, transaction, caller, str(request.replacement_id), copy)


async def _hand_over(
    store: Store, transaction: Transaction, caller: Caller, replacement_id: str, copy: Row
) -> None:
    request = DecisionRequest(
        object_ids=[replacement_id],
        sink=copy["sink"],
        purpose=copy["purpose"],
        subject_ids=copy["subject_ids"],
        locators={replacement_id: store.keys.decrypt(copy["encrypted_locator"])},
    )
    (answer,) = await disclosures.answers(
        transaction, [disclosures.prepare(store, caller, request)]
    )
    if isinstance(answer, Conflict):
        raise answer
    decided = answer.decisions[replacement_id]
    if not decided["copy_id"]:
        raise Conflict(
            f"The replacement may not be kept in {copy['sink']!r}: {REASONS[decided['reason']]}.",
            remedy="Nothing was changed. With `in_place` false, the copy is deleted.",
            field="in_place",
        )
    await transaction.run(
        "sweeps/hand_over", tenant=caller.tenant, old_id=copy["copy_id"], new_id=decided["copy_id"]
    )

"""What a privacy team hands over: receipts and access reports."""

from fastapi import Request

from provstore.model.receipts import ReceiptKey, SignedReceipt
from provstore.model.subjects import AccessReport, AccessRequest
from provstore.recall.receipts import describe
from provstore.server.api.routing import PathId, asking, v1_router
from provstore.server.service import access_reports, receipts

router = v1_router("recall")


@router.get("/sweeps/{sweep_id}/receipt")
async def issue_receipt(http: Request, sweep_id: PathId) -> SignedReceipt:
    """Signed evidence of how each of the sweep's copies stands now."""
    return await receipts.issue(*asking(http), sweep_id)


@router.get("/receipt-key")
async def read_receipt_key(http: Request) -> ReceiptKey:
    """The public key that checks receipts. Fetch it once and keep it."""
    store, _ = asking(http)
    return describe(store.keys.receipt_key.public_key())


@router.post("/access-reports")
async def make_access_report(http: Request, body: AccessRequest) -> AccessReport:
    """Everything held on one person. The request is recorded."""
    return await access_reports.make(*asking(http), body)

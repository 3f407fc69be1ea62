"""Every route: who may call it, a request that works, and what another tenant gets for it.

Requests name the objects of `set_scene`; `{name}` stands for an id that the scene minted.
"""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from provstore.model.access import Role
from provstore.model.tasks import TaskReport

# Only the scene holds this word, so a reply that has it has read the scene.
MARKER = "marker-of-the-owner"
SOURCE = {"sensitivity": "PUBLIC", "purposes": ["*"], "allowed_sinks": ["*"]}
HOLD = {"ground": "law", "owner": "dpo", "review_on": "2090-01-01"}
LATER = (datetime.now(UTC) + timedelta(hours=20)).isoformat()
LINK = {"subject_id": "ann", "aliases": ["browser"]}
DIAGNOSTICS = "route-diagnostics"


def set_scene(admin, tenant):
    admin.admit(**SOURCE, object_id="register", integrity="VERIFIED")
    for name in ("letter", "gone", "paused"):
        own = {
            "subject_ids": [f"{name}-person"],
            "retention_days": 9,
            "transform": MARKER,
            "run_id": MARKER,
        }
        admin.admit(**SOURCE, object_id=name, **own, canary_ids=[MARKER])
    admin.derive("letter", MARKER, object_id="text")
    admin.open_window(DIAGNOSTICS, MARKER, LATER)

    def copy(name, sink):
        (allowed,) = admin.decide(
            name, sink, MARKER, f"{name}-person", locators={name: MARKER + name}
        ).decisions
        return admin.confirm_copies(allowed.copy_id).copy_ids[0]

    copy("gone", "index"), copy("gone", "vault")
    admin.decide("gone", "model", MARKER, "gone-person")
    admin.erase("gone-person", sweep_id="erasure", reference=MARKER)
    lease = admin.claim_tasks("index")
    admin.report_tasks(lease, [TaskReport(copy_id=lease.tasks[0].copy_id, outcome="never_found")])
    admin.sweep("restrict", object_ids="paused", sweep_id="restriction", reference=MARKER)
    admin.erase("stranger", reference="DSR-2")
    admin.link("ann", "browser")
    admin.hold(object_ids="register", hold_id="hold", **HOLD | {"ground": MARKER})
    return {
        "copy": copy("letter", "vault"),
        "spare_copy": copy("letter", "index"),
        "diagnostic_copy": copy("letter", DIAGNOSTICS),
        "window_id": admin.open_window(DIAGNOSTICS, MARKER, LATER).window_id,
        "token_id": admin.create_token("spare", "writer", tenant=tenant).token_id,
        "object_id": "letter",
        "sweep_id": "erasure",
        "hold_id": "hold",
        "name": "holds",
        "sink": "index",
    }


class Route(NamedTuple):
    roles: set
    # The status for a caller of another tenant, who has every role that keeps to one tenant.
    elsewhere: int
    body: Any = None
    path: str | None = None


ANYONE = set(Role)
ADMIN, WRITER, PRIVACY = set(), {"writer"}, {"privacy"}
READERS = {"writer", "privacy", "authority", "verifier", "approver"}
CHILD = {"parent_ids": ["letter"], "transform": "step"}
CHECK = {"claim_id": "text", "authority_id": "register", "method": "m", "result": "confirmed"}
RELEASE = {"object_id": "letter", "method": "aggregate", "test_result": "passed"}
DECISION = {
    "object_ids": ["letter"],
    "sink": "model",
    "purpose": "p",
    "subject_ids": ["letter-person"],
}
IMPORT = "/v1/prov?format=json&sensitivity=PUBLIC&purpose=*&sink=*"
DOCUMENT = {"prefix": {"ex": "https://example.test/"}, "entity": {"ex:table": {}}}

WITHOUT_A_TOKEN = {"GET /healthz", "GET /metrics"}
ROUTES = {
    "GET /v1/tokens": Route(ADMIN, 403),
    "POST /v1/tokens": Route(ADMIN, 403, {"name": "new", "roles": ["writer"]}),
    "GET /v1/tokens/current": Route(ANYONE, 200),
    "POST /v1/tokens/{token_id}/revocation": Route(ADMIN, 403),
    "GET /v1/audit": Route(ADMIN, 403),
    "GET /v1/policy": Route(ANYONE, 200),
    "POST /v1/policy/comparison": Route(PRIVACY, 200, {"policy": {}}),
    "POST /v1/sign-in-links": Route(ANYONE, 200),
    "POST /v1/envelopes": Route({"writer", "authority"}, 422, CHILD),
    "POST /v1/envelopes/batch": Route({"writer", "authority"}, 422, {"envelopes": [CHILD]}),
    "GET /v1/envelopes/{object_id}": Route(READERS, 404),
    "GET /v1/envelopes/{object_id}/descendants": Route(READERS, 404),
    "GET /v1/envelopes/{object_id}/explanation": Route(READERS, 404),
    "GET /v1/pictures/{object_id}": Route(READERS, 404),
    "POST /v1/verifications": Route({"verifier"}, 404, CHECK),
    "POST /v1/verifications/batch": Route({"verifier"}, 404, {"verifications": [CHECK]}),
    "POST /v1/declassifications": Route({"approver"}, 404, RELEASE),
    "POST /v1/declassifications/batch": Route({"approver"}, 404, {"declassifications": [RELEASE]}),
    "POST /v1/decisions": Route(WRITER, 200, DECISION),
    "POST /v1/steps": Route(WRITER, 200, {"decisions": [DECISION]}),
    "POST /v1/copies/confirm": Route(WRITER, 404, {"copy_ids": ["{copy}"]}),
    "POST /v1/copies/deleted": Route(WRITER, 404, {"copy_ids": ["{spare_copy}"]}),
    "POST /v1/copies/lookup": Route(
        WRITER, 200, {"sink": "vault", "copies": [{"object_id": "letter", "locator": "x"}]}
    ),
    "POST /v1/copies/read": Route({"approver", "privacy"}, 404, {"copy_id": "{diagnostic_copy}"}),
    "POST /v1/windows": Route(
        {"approver"}, 200, {"sink": DIAGNOSTICS, "incident": "i", "ends_at": LATER}
    ),
    "POST /v1/windows/{window_id}/close": Route({"approver", "privacy"}, 404),
    "POST /v1/sweeps": Route(PRIVACY, 404, {"kind": "restrict", "object_ids": ["paused"]}),
    "GET /v1/sweeps": Route(PRIVACY, 200),
    "GET /v1/sweeps/{sweep_id}": Route(PRIVACY, 404),
    "GET /v1/sweeps/{sweep_id}/open-copies": Route(PRIVACY, 404),
    "GET /v1/sweeps/{sweep_id}/receipt": Route(PRIVACY, 404),
    "POST /v1/sweeps/{sweep_id}/lift": Route(PRIVACY, 404, path="/v1/sweeps/restriction/lift"),
    "POST /v1/sweeps/{sweep_id}/recheck": Route(PRIVACY, 404),
    "POST /v1/sweeps/{sweep_id}/attestations": Route(
        PRIVACY, 404, {"sink": "vault", "statement": "It is gone."}
    ),
    "POST /v1/sweeps/{sweep_id}/notifications": Route(PRIVACY, 404, {"sink": "model"}),
    "GET /v1/receipt-key": Route(ANYONE, 200),
    "GET /v1/holds": Route(PRIVACY, 200),
    "POST /v1/holds": Route(PRIVACY, 404, HOLD | {"object_ids": ["register"]}),
    "POST /v1/holds/{hold_id}/release": Route(PRIVACY, 404),
    "POST /v1/readmissions": Route(PRIVACY, 404, {"subject_ids": ["stranger"]}),
    "POST /v1/subject-links": Route({"linker", "privacy"}, 200, LINK | {"aliases": ["visitor"]}),
    "POST /v1/subject-links/removal": Route(PRIVACY, 404, LINK),
    "POST /v1/subject-tags": Route(WRITER, 200, {"subject_ids": ["ann"]}),
    "POST /v1/access-reports": Route(PRIVACY, 200, {"subject_ids": ["letter-person"]}),
    "POST /v1/access-answers": Route(PRIVACY, 200, {"subject_ids": ["letter-person"]}),
    "POST /v1/tasks/claim": Route({"worker"}, 200, {"sink": "index"}),
    "POST /v1/tasks/survey": Route({"worker"}, 200, {"sink": "index", "lease_id": "lease"}),
    "POST /v1/sightings/due": Route({"worker"}, 200, {"sink": "index"}),
    "POST /v1/sightings": Route({"worker"}, 200, {"sink": "index"}),
    "GET /v1/connectors": Route(PRIVACY, 200),
    "GET /v1/connectors/{sink}/unaccounted": Route(PRIVACY, 200),
    "POST /v1/attestations": Route(PRIVACY, 200, {"sink": "index", "statement": "It is gone."}),
    "POST /v1/tasks/report": Route(
        {"worker"}, 200, {"sink": "index", "lease_id": "lease", "reports": []}
    ),
    "GET /v1/prov": Route(PRIVACY, 200),
    "POST /v1/prov": Route(PRIVACY, 200, DOCUMENT, path=IMPORT),
    "POST /v1/prov/exports": Route(PRIVACY, 404, {"object_ids": ["letter"]}),
    "GET /v1/queries": Route(PRIVACY, 200),
    "POST /v1/queries/{name}": Route(PRIVACY, 200, {}),
    "POST /v1/cypher": Route({"analyst"}, 403, {"query": "RETURN 1"}),
    "POST /v1/requests": Route(PRIVACY, 200, {"reference": "DSR-1", "right": "access"}),
    "GET /v1/requests": Route(PRIVACY, 200),
    "GET /v1/requests/{reference}": Route(PRIVACY, 404, path="/v1/requests/DSR-2"),
    "PATCH /v1/requests/{reference}": Route(
        PRIVACY,
        404,
        {"action": "correct", "grounds": "A slip.", "right": "erasure"},
        "/v1/requests/DSR-2",
    ),
}

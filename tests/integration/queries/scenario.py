"""A tenant in which every saved query has something to find, and something close by to miss."""

import time
from datetime import UTC, datetime, timedelta

from provstore.model.tasks import TaskReport

PURPOSE = "complaint-investigation"
ANN, BOB = "ann@example.test", "bob"
TODAY = datetime.now(UTC).date()


class Scenario:
    def __init__(self, app, dana):
        """`app` records everything; `dana` verifies, since nobody may verify their own work."""
        self.app, self.dana = app, dana
        self.source("policy", sensitivity="PUBLIC", integrity="VERIFIED")
        self.source("register", integrity="VERIFIED")
        self._complaints()
        self._disclosures()
        self._erasures()
        self._restrictions()
        self._corrections()
        self._expiry()

    def source(self, object_id, **labels):
        usual = {"sensitivity": "INTERNAL", "purposes": [PURPOSE], "allowed_sinks": ["*"]}
        return self.app.admit(object_id=object_id, **usual | labels)

    def letter(self, object_id, subject_id, **labels):
        personal = {"sensitivity": "PERSONAL", "retention_days": 90, "source_principal": "mailroom"}
        return self.source(object_id, subject_ids=[subject_id], **personal | labels)

    def derive(self, object_id, *parents):
        return self.app.derive(parents, "summarise", object_id=object_id)

    def show(self, object_id, sink, *scope, **options):
        return self.app.decide(object_id, sink, PURPOSE, scope, **options)

    def keep(self, object_id, sink, *scope, confirm=True):
        decided = self.show(object_id, sink, *scope, locators={object_id: f"at/{object_id}"})
        if confirm:
            self.app.confirm_copies(decided.decisions[0].copy_id)
        return decided

    def settle(self):
        """Wait until the unconfirmed write's lease has ended and expiry has done what it can."""
        time.sleep(max(0, (self.lease_until - datetime.now(UTC)).total_seconds()))
        deadline = time.monotonic() + 60
        while not any(s.kind == "expire" and s.state == "complete" for s in self._sweeps()):
            assert time.monotonic() < deadline
            time.sleep(0.2)

    def _sweeps(self):
        return self.app.sweeps().sweeps

    def _complaints(self):
        ann = self.letter("ann-letter", ANN, mentioned_ids=["eve"], canary_ids=["canary-1"])
        bob = self.letter("bob-letter", BOB, canary_ids=["canary-10"])
        self.letter("anna-letter", "anna@example.test")
        self.ann, self.bob, self.eve = *ann.subject_ids, *bob.subject_ids, *ann.mentioned_ids
        self.derive("ann-summary", "ann-letter", "policy")
        self.derive("joint-report", "ann-summary", "bob-letter")
        self.dana.declassify("joint-report", "aggregate", "passed", envelope_id="statistics")
        self.derive("delay-claim", "anna-letter")
        self.derive("address-claim", "anna-letter")
        self.derive("address-note", "address-claim")
        self.dana.verify("delay-claim", "register", "lookup", "confirmed", envelope_id="delay-fact")
        self.dana.verify("address-claim", "register", "lookup", "refuted", verification_id="no")

    def _disclosures(self):
        self.keep("ann-summary", "index", ANN)
        self.show("anna-letter", "model", "anna@example.test")
        self.midway = datetime.now(UTC)
        self.lease_until = self.keep("bob-letter", "vault", BOB, confirm=False).lease_until
        self.show("ann-summary", "model", ANN)
        self.app.decide(["ann-summary", "ann-letter"], "model", PURPOSE, ANN)
        self.show("statistics", "judge")
        self.show("ann-summary", "trace", ANN)
        self.show("ann-summary", "case-memory", ANN)
        self.show("ann-summary", "semantic-memory", ANN)
        self.show("bob-letter", "judge", ANN)
        self.show("bob-letter", "judge", ANN, observe_only=True)
        self.show("no-such-object", "model")
        self.later = datetime.now(UTC)

    def _erasures(self):
        for name in ("carl", "dora", "hugo"):
            self.letter(f"{name}-letter", name)
        for name in ("carl", "dora"):
            self.show(f"{name}-letter", "model", name)
            self.keep(f"{name}-letter", "index", name)
        self.keep("carl-letter", "vault", "carl")
        self.keep("hugo-letter", "vault", "hugo")
        self._hold("dispute", TODAY - timedelta(1), subject_ids="hugo")
        self._erase("dora", -5)
        self._work("verified_absent")
        self.app.mark_notified("erase-dora", "model")
        self.carl = self._erase("carl", -10)
        self._work("failed", "the store is read-only")
        self.app.attest("erase-carl", "vault", "The operator has confirmed it in writing.")
        self.hugo = self._erase("hugo", 20)
        assert self.app.wait("erase-dora").state == "complete"

    def _erase(self, name, days_left):
        request = {"reference": f"DSR-{name[0]}", "regulation": "GDPR", "sweep_id": f"erase-{name}"}
        return self.app.erase(name, deadline=TODAY + timedelta(days_left), **request).subject_ids[0]

    def _work(self, outcome, error=None):
        lease = self.app.claim_tasks("index")
        (task,) = lease.tasks
        report = TaskReport(copy_id=task.copy_id, outcome=outcome, error=error)
        self.app.report_tasks(lease, [report])

    def _hold(self, hold_id, review_on, **covered):
        terms = {"ground": "Art. 17(3)(e)", "owner": "legal", "review_on": review_on}
        return self.app.hold(hold_id=hold_id, **terms, **covered)

    def _restrictions(self):
        self.app.release(self._hold("released", TODAY, subject_ids=ANN))
        self._hold("evidence", TODAY, object_ids="joint-report")
        self.source("draft")
        self.app.lift(self.app.sweep("restrict", object_ids="draft"))
        self.app.sweep("restrict", object_ids="draft", sweep_id="contested", reason="Art. 18")

    def _corrections(self):
        self.source("rates-1")
        self.source("rates-2")
        self.derive("old-quote", "rates-1")
        self.derive("old-memo", "rates-1")
        self.derive("comparison", "rates-1", "rates-2")
        self.derive("new-quote", "rates-2")
        self.keep("old-quote", "vault")
        self.app.sweep("revoke", object_ids="rates-1", replacement_id="rates-2", sweep_id="fix")
        self.source("faq-1", source_key="faq", version="1")
        self.derive("old-answer", "faq-1")
        self.source("faq-2", source_key="faq", version="2")
        self.derive("new-answer", "faq-2")
        (self.supersession,) = (s.sweep_id for s in self._sweeps() if s.kind == "supersede")

    def _expiry(self):
        """A reclassification brings the expiry forward, so nothing has to beat a clock."""
        self.source("old-scan")
        self.source("old-note")
        self.keep("old-scan", "vault")
        self._hold("audit", TODAY + timedelta(30), object_ids="old-scan")
        labels = {"expires_at": datetime.now(UTC) - timedelta(minutes=1)}
        self.app.sweep("reclassify", object_ids=["old-scan", "old-note"], labels=labels)

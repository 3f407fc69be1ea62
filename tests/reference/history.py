"""Plays each drawn request on the product and on the model, and compares what they answer."""

from datetime import UTC, datetime

from provstore.errors import ProvstoreError
from provstore.model.tasks import TaskReport
from tests.reference.generator import CROWD, PEOPLE, PURPOSES, Requests
from tests.reference.labels import NEVER, Refused
from tests.reference.lineage import Check, closure
from tests.reference.recall import Model

KEEPING = ("index", "vault")
KEPT_ON_A_TOMBSTONE = ("sensitivity", "integrity", "expires_at", "stale")


class History:
    def __init__(self, seed, policy, clients, read_all):
        self.clients, self.admin = clients, clients["admin"]
        self.read_all = read_all
        self.model = Model(policy)
        self.draw = Requests(seed, self.model)
        self.log, self.outcomes, self.unfinished = [], set(), set()
        pseudonyms = self.admin.erase(PEOPLE + CROWD, dry_run=True).subject_ids
        self.names = dict(zip(pseudonyms, PEOPLE + CROWD, strict=True))

    def play(self, length):
        weights = {
            self.admit: 12, self.derive: 30, self.verify: 20, self.declassify: 5, self.decide: 15,
            self.sweep: 12, self.lift: 2, self.hold: 2, self.release: 2, self.readmit: 2,
        }  # fmt: skip
        while len(self.model.things) < 4:
            self.admit(f"seed-{len(self.log)}")
        for number, step in enumerate(self.draw.choices(list(weights), weights.values(), k=length)):
            step(f"{step.__name__}-{number}")
        self.compare_envelopes()
        for id_ in self.draw.some(list(self.model.things), 12) + list(self.model.things)[-3:]:
            self.compare_lineage(id_)

    def both(self, what, request, in_product, in_model):
        """Gives both answers; or None, having seen both refuse for a like reason."""
        self.log.append(f"{what} {request}")
        reply = refusal = None
        try:
            reply = in_product()
        except ProvstoreError as error:
            refusal = error.reason or error.code
        now = getattr(getattr(reply, "envelope", reply), "created_at", datetime.now(UTC))
        try:
            expected, reasons = in_model(now), [None]
        except Refused as refused:
            expected, reasons = None, refused.args
        assert refusal in reasons, f"the product says {refusal}, and the model {reasons}"
        self.outcomes.add(refusal or what)
        return None if refusal else (reply, expected)

    def admit(self, id_):
        request = self.draw.source()
        key = request.get("source_key")
        if (
            self.record("admin", request | {"object_id": id_} | ({"version": id_} if key else {}))
            and key
        ):
            self.model.new_version(key, id_)
            self.settle()

    def derive(self, id_):
        caller = "vera" if self.draw.chance(0.08) else "admin"
        self.record(caller, self.draw.derivation() | {"object_id": id_})

    def record(self, caller, request):
        answers = self.both(
            "record",
            (caller, request),
            lambda: self.clients[caller].record([request])[0],
            lambda now: self.model.record(caller, request, now),
        )
        if answers:
            self.compare(answers[0])
            assert set(answers[0].clamped) == answers[1], f"{answers[0].clamped} != {answers[1]}"
        return answers

    def verify(self, id_):
        draw = self.draw
        (result,) = draw.choices(["confirmed", "refuted", "inconclusive"], [8, 2, 1])
        level, verifier = draw.choice(["ASSERTED", "VERIFIED"]), draw.choice(["vera", "victor"])
        output = id_ if result == "confirmed" else None
        check = Check(draw.object_id(), draw.authority_id(), result, level, verifier, output)
        fields = {"integrity": level, "verification_id": id_, "envelope_id": output}
        answers = self.both(
            result,
            check,
            lambda: self.clients[verifier].verify(
                check.claim, check.authority, "m", result, **fields
            ),
            lambda _: self.model.verify(id_, check),
        )
        if answers and output:
            self.compare(answers[0].envelope)
        elif answers:
            self.settle()

    def declassify(self, id_):
        original, method = self.draw.object_id(), self.draw.choice(["aggregate", "incident-sample"])
        if answers := self.both(
            method,
            (original, id_),
            lambda: self.admin.declassify(original, method, True, envelope_id=id_),
            lambda now: self.model.declassify(original, method, id_, now),
        ):
            self.compare(answers[0].envelope)

    def decide(self, prefix):
        ids, purpose = self.draw.object_ids(12), self.draw.choice(PURPOSES)
        sink = self.draw.choice([*self.model.policy["sinks"], *KEEPING * 3])
        scope = set(PEOPLE) - set(self.draw.sample(PEOPLE, self.draw.randint(0, 1)))
        places = {id_: f"{prefix}/{id_}" for id_ in ids if sink in KEEPING}
        reply, expected = self.both(
            "decide",
            (ids, sink, purpose, scope),
            lambda: self.admin.decide(ids, sink, purpose, scope, locators=places),
            lambda _: [self.model.decide(i, sink, purpose, scope, places.get(i)) for i in ids],
        )
        assert [each.decision for each in reply.decisions] == expected, (reply.decisions, expected)
        self.outcomes.update(expected)
        if copy_ids := [each.copy_id for each in reply.decisions if each.copy_id]:
            self.admin.confirm_copies(copy_ids)

    def sweep(self, id_):
        request = self.draw.sweep()
        if answers := self.both(
            "correct" if "replacement_id" in request else request["kind"],
            (id_, request),
            lambda: self.admin.sweep(sweep_id=id_, **request),
            lambda _: self.model.sweep(id_, request),
        ):
            members = self.model.sweeps[id_].members
            if request["kind"] != "supersede":  # which passes over what was born stale
                assert answers[0].envelope_count == len(members), (answers[0], members)
            self.unfinished.add(id_)
        self.settle()

    def lift(self, _):
        for id_, sweep in self.model.sweeps.items():
            if sweep.kind == "restrict" and not sweep.lifted and self.draw.chance(0.7):
                self.both("lift", id_, lambda id_=id_: self.admin.lift(id_), lambda _: None)
                sweep.lifted = True
        self.settle()

    def hold(self, id_):
        self.model.holds[id_] = held = self.draw.selector()
        self.log.append(f"hold {id_} {held}")
        self.admin.hold(hold_id=id_, ground="law", owner="dpo", review_on="2090-01-01", **held)

    def release(self, _):
        if self.model.holds:
            id_ = self.draw.choice(list(self.model.holds))
            self.both(
                "release", id_, lambda: self.admin.release(id_), lambda _: self.model.holds.pop(id_)
            )
            self.settle()

    def readmit(self, _):
        if self.model.erased_people:
            who = self.draw.choice(sorted(self.model.erased_people))
            self.both(
                "readmit", who, lambda: self.admin.readmit(who), lambda _: self.model.readmit(who)
            )

    def settle(self):
        """Act as the sinks' worker, then compare what was deleted, each sweep and each envelope."""
        deleted, expected = set(), self.model.clear()
        for sink in KEEPING:
            if (lease := self.admin.claim_tasks(sink)).tasks:
                deleted |= {task.locator for task in lease.tasks}
                reports = [
                    TaskReport(copy_id=t.copy_id, outcome="verified_absent") for t in lease.tasks
                ]
                self.admin.report_tasks(lease, reports)
        assert deleted == expected, f"deleted {deleted}, and the model {expected}"
        self.outcomes |= {"deleted"} if deleted else set()
        for id_ in sorted(self.unfinished):
            state, is_complete = self.admin.get_sweep(id_).state, self.model.sweeps[id_].complete
            assert (state != "clearing") == is_complete, f"{id_} is {state}"
            self.outcomes.add(state)
            self.unfinished -= {id_} if is_complete else set()
        self.compare_envelopes()

    def compare_envelopes(self):
        envelopes = self.read_all()
        assert {envelope.object_id for envelope in envelopes} == self.model.things.keys()
        for envelope in envelopes:
            self.compare(envelope)

    def compare(self, envelope):
        id_ = envelope.object_id
        labels, status = self.model.things[id_].labels, self.model.status(id_)
        expected = vars(labels) | {"status": status, "many_subjects": labels.many_subjects}
        expected |= {"subject_ids": set()} if labels.many_subjects else {}
        found = {k: set(v) if isinstance(v, list) else v for k, v in envelope if k in expected}
        found["subject_ids"] = {self.names[pseudonym] for pseudonym in envelope.subject_ids}
        found["expires_at"] = envelope.expires_at or NEVER
        for label in ("status", *KEPT_ON_A_TOMBSTONE) if status == "ERASED" else expected:
            assert found[label] == expected[label], f"{id_}: {found[label]} != {expected[label]}"

    def compare_lineage(self, id_):
        model, things = self.model, self.model.things
        self.log.append(f"lineage {id_}")
        below = [envelope.object_id for envelope in self.admin.descendants(id_).envelopes]
        assert sorted(below) == sorted(model.below([id_]) - {id_})

        said, above = self.admin.explain(id_), model.above(id_)
        assert sorted(envelope.object_id for envelope in said.envelopes) == sorted(above)
        edges = [(child, parent) for child in above for parent in things[child].parents]
        assert sorted((edge.child_id, edge.parent_id) for edge in said.edges) == sorted(edges)
        checks = {name: check for name, check in model.checks.items() if check.claim in above}
        assert {event.verification_id for event in said.verifications} == checks.keys()
        assert set(said.fallen_verification_ids) == {
            n for n in checks if not model.stands(checks[n])
        }
        identifiable = closure([id_], lambda i: () if things[i].anonymised else things[i].parents)
        mentioned = set().union(*(things[each].mentioned for each in identifiable))
        assert {self.names[pseudonym] for pseudonym in said.mentioned_ids} == mentioned
        for cause in said.causes:
            if cause.label in ("sensitivity", "integrity", "expires_at"):
                assert set(cause.object_ids) == model.origins(id_, cause.label), cause

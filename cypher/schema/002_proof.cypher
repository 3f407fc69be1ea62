// Format 2: sightings, leases and journals. Sweeps that are complete get their seal in Python.
CREATE CONSTRAINT request IF NOT EXISTS FOR (n:Request) REQUIRE (n.tenant, n.reference) IS UNIQUE;
CREATE INDEX request_time IF NOT EXISTS FOR (n:Request) ON (n.tenant, n.logged_at);
CREATE CONSTRAINT notice IF NOT EXISTS FOR (n:Notice) REQUIRE n.notice_id IS UNIQUE;
CREATE CONSTRAINT notifier IF NOT EXISTS FOR (n:Notifier) REQUIRE n.name IS UNIQUE;
CREATE INDEX notice_due IF NOT EXISTS FOR (n:Notice) ON (n.send_at);
CREATE INDEX sweep_completed IF NOT EXISTS FOR (n:Sweep) ON (n.completed_at);
CREATE CONSTRAINT current_sink IF NOT EXISTS FOR (n:CurrentSink) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT place IF NOT EXISTS FOR (n:Place) REQUIRE (n.owner, n.key) IS UNIQUE;
CREATE CONSTRAINT journal IF NOT EXISTS FOR (n:Journal) REQUIRE n.journal_id IS UNIQUE;
CREATE INDEX subject_near IF NOT EXISTS FOR (n:Subject) ON (n.tenant, n.near_hash);
CREATE INDEX subject_respelt IF NOT EXISTS FOR (n:Subject) ON (n.respelt_as);
CREATE CONSTRAINT renewal IF NOT EXISTS FOR (n:Renewal) REQUIRE (n.tenant, n.renewal_id) IS UNIQUE;
CREATE INDEX renewal_time IF NOT EXISTS FOR (n:Renewal) ON (n.tenant, n.recorded_at);
// Format 1 kept no limits apart from the expiry. A descendant that expires with a parent has none.
MATCH (envelope:Envelope)
WHERE envelope.kind <> 'source' AND envelope.status <> 'ERASED' AND envelope.own_expires_at IS NULL
  AND envelope.expires_at IS :: ZONED DATETIME NOT NULL
  AND NOT envelope.expires_at IN [(envelope)-[:WAS_DERIVED_FROM]->(parent) WHERE parent.expires_at IS NOT NULL | parent.expires_at]
CALL (envelope) { SET envelope.own_expires_at = envelope.expires_at } IN TRANSACTIONS OF 5000 ROWS;
CALL () {
  MATCH (sweep:Sweep {kind: 'reclassify'})<-[:SELECTED_BY]-(envelope:Envelope)
  WHERE sweep.labels CONTAINS '"retention_days":' OR sweep.labels CONTAINS '"expires_at":'
  RETURN envelope
UNION
  MATCH (envelope:Envelope) WHERE envelope.imported_at IS NOT NULL OR envelope.request_digest IS NULL
  RETURN envelope
}
WITH envelope WHERE envelope.expires_at IS :: ZONED DATETIME NOT NULL AND envelope.fixed_expires_at IS NULL
CALL (envelope) { SET envelope.fixed_expires_at = envelope.expires_at } IN TRANSACTIONS OF 5000 ROWS;
CREATE INDEX journal_entry IF NOT EXISTS FOR (n:JournalEntry) ON (n.entry_id);
CREATE INDEX request_unsettled IF NOT EXISTS FOR (n:Request) ON (n.unsettled_in);
MATCH (sweep:Sweep)-[notice:MUST_NOTIFY]->() WHERE notice.notified_at IS NULL
CALL (sweep, notice) { SET notice.untold_in = sweep.tenant } IN TRANSACTIONS OF 5000 ROWS;
CREATE INDEX recipient_untold IF NOT EXISTS FOR ()-[r:MUST_NOTIFY]-() ON (r.untold_in);
MATCH (disclosure:Disclosure)-[:DECIDED {decision: 'QUARANTINE'}]->(envelope) WHERE envelope.erased_at IS NULL
WITH envelope, disclosure.sink AS sink, disclosure.purpose AS purpose, min(disclosure.decided_at) AS since
CALL (envelope, sink, purpose, since) {
  MERGE (envelope)-[:QUARANTINED]->(:Quarantine {tenant: envelope.tenant, sink: sink, purpose: purpose, since: since})
} IN TRANSACTIONS OF 5000 ROWS;
CREATE INDEX quarantine_tenant IF NOT EXISTS FOR (n:Quarantine) ON (n.tenant);
CREATE INDEX sweep_kind IF NOT EXISTS FOR (n:Sweep) ON (n.tenant, n.kind, n.standing, n.started_at);
CREATE INDEX hold_time IF NOT EXISTS FOR (n:Hold) ON (n.tenant, n.active, n.placed_at);
CREATE INDEX envelope_time IF NOT EXISTS FOR (n:Envelope) ON (n.tenant, n.created_at);
CREATE INDEX activity_step IF NOT EXISTS FOR (n:Activity) ON (n.tenant, n.transform);
CREATE CONSTRAINT draft IF NOT EXISTS FOR (n:Draft) REQUIRE n.key_hash IS UNIQUE;
CREATE INDEX draft_end IF NOT EXISTS FOR (n:Draft) ON (n.ends_at);
CREATE INDEX copy_look IF NOT EXISTS FOR (n:Copy) ON (n.sink, n.look_at);
CREATE INDEX copy_control IF NOT EXISTS FOR (n:Copy) ON (n.tenant, n.seen_place, n.control_at);
CREATE INDEX copy_missing IF NOT EXISTS FOR (n:Copy) ON (n.missing_since);
CALL db.awaitIndexes(3600);

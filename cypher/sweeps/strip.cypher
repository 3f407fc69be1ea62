// Makes tombstones of $nodes. Id, edges, levels and times stay, and for $record_days so do the
// links to subjects, so that a later erasure still finds what lies below.
UNWIND $nodes AS node
MATCH (envelope:Envelope) WHERE elementId(envelope) = node AND envelope.erased_at IS NULL
SET envelope.purposes = [], envelope.allowed_sinks = [], envelope.canary_ids = [],
  envelope.erased_at = datetime(), envelope.unlink_at = datetime() + duration({days: $record_days})
REMOVE envelope.source_key, envelope.version, envelope.statements
FOREACH (entry IN [(envelope)-[:QUARANTINED]->(entry) | entry] | DETACH DELETE entry)

// What is held on $subject_ids in $tenant. `items` are oldest first, each a list of the values of
// `access_reports.FIELDS`. What only some of them have comes apart, with their ids: their copies,
// their deliveries, and where another person enters, who concerns all that descends from there.
{{reports/_subject_envelopes}}
WITH collect(envelope) AS envelopes
{{sweeps/holds/_held}}
CALL (envelopes, held) {
  UNWIND envelopes AS envelope
  WITH envelope, held, envelope.created_at AS created_at, envelope.object_id AS object_id
  ORDER BY created_at, envelope.depth, object_id
  RETURN collect([
    object_id, envelope.kind, envelope.transform, envelope.parent_ids, envelope.source_principal,
    envelope.status, envelope.sensitivity, envelope.purposes, coalesce(envelope.withdrawn_purposes, []),
    toString(created_at), toString(envelope.expires_at), {{sweeps/holds/_keeps}}
  ]) AS items
}
CALL (envelopes) {
  UNWIND envelopes AS envelope
  MATCH (envelope)<-[:COPY_OF]-(copy) WHERE copy.cleared_at IS NULL
  RETURN collect(copy {
    object_id: envelope.object_id, .copy_id, .sink, .encrypted_locator, .purpose, .state,
    expires_at: toString(copy.expires_at)
  }) AS copies
}
CALL (envelopes) {
  {{reports/_deliveries}}
  WITH sink, given, disclosure.purpose AS purpose, disclosure.decided_at AS at
  UNWIND given AS envelope
  WITH envelope, sink, purpose, count(*) AS times, min(at) AS first, max(at) AS last
  WITH sink, purpose, times, first, last, collect(envelope.object_id) AS object_ids
  ORDER BY sink.name, purpose, first
  RETURN collect([object_ids, sink {
    sink: sink.name, .operator, .region, purpose: purpose, count: times,
    first_at: toString(first), last_at: toString(last)
  }]) AS deliveries
}
CALL (envelopes) {
  UNWIND envelopes AS envelope
  MATCH (envelope)-[link:WAS_DERIVED_FROM|ABOUT|MENTIONS]->(outside)
  WHERE NOT outside IN envelopes AND link.anonymised IS NULL
  WITH outside, collect(envelope) AS entries
  CALL (outside) {
    MATCH (outside)-[step:WAS_DERIVED_FROM|ABOUT|MENTIONS WHERE step.anonymised IS NULL]->*(above)
    WITH DISTINCT above WHERE above:Subject AND NOT above.subject_id IN $subject_ids
    RETURN above LIMIT 1
  }
  UNWIND entries AS entry
  RETURN collect(entry.object_id) AS others_enter
}
RETURN items, copies, deliveries, others_enter

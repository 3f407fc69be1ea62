// The sweep as replies show it, and its copies counted by sink and state.
{{sweeps/_this}}
CALL (sweep) {
  MATCH (sweep)-[notice:MUST_NOTIFY]->(sink)
  WITH sink.name AS name, sink.operator AS operator, sink.region AS region,
    max(notice.last_disclosed_at) AS last, count(notice.notified_at) = count(*) AS notified
  ORDER BY name
  RETURN collect({
    sink: name, operator: operator, region: region, last_disclosed_at: toString(last), notified: notified
  }) AS recipients
}
CALL (sweep) {
  MATCH (sweep)<-[:RECALLED_BY]-(copy)
  WITH copy.sink AS sink, copy.state AS state, count(*) AS count, max(copy.last_error) AS last_error,
    count(CASE WHEN {{sweeps/tasks/_is_rechecking}} THEN 1 END) AS rechecking
  ORDER BY sink
  RETURN collect({
    sink: sink, state: state, count: count, last_error: last_error, rechecking: rechecking
  }) AS copies
}
CALL (sweep) {
  WITH * WHERE sweep.kind IN {{kinds.withdraws}}
  MATCH (sweep)<-[:REACHED_BY]-(envelope)
  UNWIND {{sweeps/_kept_copies}} AS copy
  WITH copy.sink AS sink, count(*) AS count ORDER BY sink
  RETURN collect([sink, count]) AS kept_copies
}
OPTIONAL MATCH (sweep)<-[:STARTED]-(renewal:Renewal)
WITH *, {{sweeps/requests/_facts}} AS facts
RETURN copies, kept_copies, sweep {
  .sweep_id, .kind, .state, .requested_by, .reopened, .reason, .reference, regulation: facts.regulation, recipients,
  .purposes, .created_after, .created_before,
  narrowed: sweep.kind IN {{kinds.strips}} AND size(coalesce(sweep.subject_ids, [])) > 0 AND NOT EXISTS { (sweep)<-[:SELECTED_BY]-(:Subject) },
  subject_ids: coalesce(sweep.subject_ids, []),
  unmatched_subject_ids: coalesce(sweep.unmatched_subject_ids, []),
  linked_subject_ids: coalesce(sweep.linked_subject_ids, []),
  near_subject_ids: coalesce(sweep.near_subject_ids, []),
  started_at: toString(sweep.started_at), completed_at: toString(sweep.completed_at),
  received_on: toString(facts.received_on), deadline: toString(facts.deadline),
  envelope_count: COUNT { (sweep)<-[:REACHED_BY]-() } + size({{sweeps/renewals/_renewed}}),
  basis: renewal.basis, renewed_until: toString(renewal.until),
  left_envelope_count: CASE WHEN renewal IS NULL THEN coalesce(sweep.left_count, 0) ELSE COUNT {
    MATCH (sweep)<-[:SELECTED_BY]-(named) WHERE named.expires_at < renewal.until
      AND NOT (sweep.state = 'planned' AND EXISTS { (named)-[:RENEWED_BY {expires_at: renewal.until}]->(renewal) })
  } END
} AS sweep

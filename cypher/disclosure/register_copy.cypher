// Clauses: registers `row.copy` of `envelope` in `sink`, and returns `copy_id` and `busy`.
// The location is busy while a worker is deleting there: the new content could go with the old.
MERGE (location:Location {locator_hash: row.copy.locator_hash})
SET location._lock = true REMOVE location._lock
WITH *, NOT $observe_only AND EXISTS {
  MATCH (location)<-[:AT]-(earlier:Copy) WHERE earlier.lease_id IS NOT NULL AND earlier.due_at > datetime()
} AS deleting, datetime() + duration({days: coalesce(sink.retention_days, 0)}) AS sink_limit
CALL (row, envelope, sink, disclosure, location, deleting, sink_limit) {
  WITH * WHERE NOT deleting AND NOT EXISTS { (:Copy {tenant: $tenant, copy_id: row.copy.copy_id}) }
  CREATE (copy:Copy {
      tenant: $tenant, copy_id: row.copy.copy_id, sink: $sink, purpose: $purpose,
      state: 'registered', encrypted_locator: row.copy.encrypted_locator,
      disclosure_id: $disclosure_id, registered_at: datetime(), lease_until: disclosure.lease_until,
      expires_at: CASE
        WHEN sink.retention_days IS NULL OR envelope.expires_at < sink_limit THEN envelope.expires_at
        ELSE sink_limit END
    })-[:COPY_OF]->(envelope),
    (copy)-[:AT]->(location), (copy)-[:KEPT_IN]->(sink)
  // Only an observer writes what a sweep has already fenced; the sweep then takes this copy too.
  WITH * WHERE $observe_only
  MATCH (envelope)-[:REACHED_BY]->(sweep:Sweep)
  WHERE sweep.effect IN ['ERASED', 'REVOKED']
  {{task/recall_copy}}
  {{task/reopen_sweeps}}
}
RETURN head(collect(CASE WHEN NOT deleting THEN row.copy.copy_id END)) AS copy_id,
  true IN collect(deleting) AS busy

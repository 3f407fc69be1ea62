// Clauses: registers `row.copy` of `envelope` in `sink`; returns `copy_id`, or else `obstacle`.
//
// While a worker is deleting at the location, new content could go with the old. And in a store
// that all tenants share, one tenant's erasure must not delete what another keeps there.
MERGE (location:Location {locator_hash: row.copy.locator_hash})
SET location._lock = true REMOVE location._lock
// Of many copies that one request puts in one file, only the first looks at the others.
WITH *, $tenant + disclosure.disclosure_id + toString(datetime()) AS asking
WITH *, CASE WHEN $observe_only OR location.free_for = asking THEN []
  ELSE [(location)<-[:AT]-(other) WHERE other.tenant = $tenant OR sink.place IS NOT NULL | other] END AS others
WITH *, CASE
  WHEN any(other IN others WHERE other.tenant <> $tenant AND other.cleared_at IS NULL) THEN 'locator-taken'
  WHEN any(other IN others WHERE other.lease_id IS NOT NULL AND other.due_at > datetime()) THEN 'locator-busy'
END AS found, datetime() + duration({days: coalesce(sink.retention_days, 0)}) AS sink_limit
FOREACH (_ IN CASE WHEN found IS NULL AND size(others) > 8 THEN [1] END | SET location.free_for = asking)
WITH *
CALL (row, envelope, sink, disclosure, location, found, sink_limit) {
  WITH * WHERE found IS NULL AND NOT EXISTS { (:Copy {tenant: $tenant, copy_id: row.copy.copy_id}) }
  CREATE (copy:Copy {
      tenant: $tenant, copy_id: row.copy.copy_id, sink: $sink, place: sink.place, purpose: $purpose,
      state: 'registered', encrypted_locator: row.copy.encrypted_locator,
      disclosure_id: disclosure.disclosure_id, registered_at: datetime(), stored_at: row.copy.stored_at,
      lease_until: disclosure.lease_until,
      expires_at: CASE
        WHEN sink.retention_days IS NULL OR envelope.expires_at < sink_limit THEN envelope.expires_at
        ELSE sink_limit END
    })-[:COPY_OF]->(envelope),
    (copy)-[:AT]->(location), (copy)-[:KEPT_IN]->(sink)
  // Only an observer writes what a sweep has already fenced; the sweep then takes this copy too.
  WITH * WHERE $observe_only
  MATCH (envelope)-[:REACHED_BY]->(sweep:Sweep)
  WHERE sweep.effect IN ['ERASED', 'REVOKED']
  {{sweeps/tasks/_recall_copy}}
  {{sweeps/tasks/_reopen_sweeps}}
}
RETURN head(collect(CASE WHEN found IS NULL THEN row.copy.copy_id END)) AS copy_id,
  head(collect(found)) AS obstacle

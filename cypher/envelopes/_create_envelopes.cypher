// Clauses: creates an `envelope` for each `member` of `members`, from `row`, `labels`, `kind`,
// `parents` and `agent`.
WITH *, head([now IN [datetime()] | {{rules/_requested_expiry}}]) AS own_expiry,
  reduce(depth = 0, parent IN parents | CASE WHEN parent.depth >= depth THEN parent.depth + 1 ELSE depth END) AS depth
UNWIND members AS member
CREATE (envelope:Envelope {
  tenant: $tenant, object_id: member.object_id, status: 'ACTIVE',
  sensitivity: labels.sensitivity, integrity: labels.integrity, expires_at: labels.expires_at,
  own_expires_at: own_expiry, purposes: labels.purposes, allowed_sinks: labels.allowed_sinks,
  subject_ids: labels.subject_ids, many_subjects: labels.many_subjects,
  canary_ids: labels.canary_ids, withdrawn_purposes: labels.withdrawn_purposes, stale: labels.stale,
  born_stale: CASE WHEN labels.stale THEN true END,
  depth: depth, kind: kind, parent_ids: coalesce(row.parent_ids, []), mentioned_ids: row.mentioned_ids,
  transform: row.transform, source_key: row.source_key, version: row.version,
  source_principal: coalesce(row.source_principal, $caller), recorded_by: $caller,
  created_at: datetime(), request_digest: member.digest
})-[:WAS_ATTRIBUTED_TO]->(agent)
FOREACH (parent IN parents |
  CREATE (envelope)-[:WAS_DERIVED_FROM {anonymised: row.anonymised}]->(parent))

// Gives a reclassification's own objects $labels, and links them to the $subjects that it adds.
// Gives the subjects who may not enter, and the objects that would lack an expiry.
{{record/lock_subjects}}
{{sweep/this}}
MATCH (sweep)<-[:SELECTED_BY]-(envelope:Envelope)
WITH blocked, envelope, $labels AS row, sweep.started_at AS now ORDER BY envelope.object_id
CALL (envelope, row, now) {
  WITH * WHERE envelope.status <> 'ERASED'
  {{sweep/tighten}}
  FOREACH (id IN row.subject_ids |
    MERGE (subject:Subject {tenant: $tenant, subject_id: id}) MERGE (envelope)-[:ABOUT]->(subject))
  FOREACH (id IN row.mentioned_ids |
    MERGE (subject:Subject {tenant: $tenant, subject_id: id}) MERGE (envelope)-[:MENTIONS]->(subject)
    SET envelope.mentioned_ids = [known IN coalesce(envelope.mentioned_ids, []) WHERE known <> id] + id)
}
RETURN blocked, collect(CASE
  WHEN envelope.expires_at IS NULL AND envelope.sensitivity IN ['PERSONAL', 'RESTRICTED']
    AND (envelope.kind = 'source' OR $subjects <> [])
  THEN envelope.object_id END) AS without_expiry,
  collect(CASE WHEN envelope.status = 'ERASED' THEN envelope.object_id END) AS erased

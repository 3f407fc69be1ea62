// Records an export from $tenant as a disclosure with $fields, linked to the $object_ids and
// $subject_ids that it was asked for.
MERGE (disclosure:Disclosure:Export {tenant: $tenant, disclosure_id: $disclosure_id})
  ON CREATE SET disclosure += $fields, disclosure.decided_at = datetime()
WITH disclosure
CALL (disclosure) {
  UNWIND $object_ids AS id
  MATCH (envelope:Envelope {tenant: $tenant, object_id: id})
  MERGE (disclosure)-[:DECIDED {decision: 'ALLOW_METADATA', reason: 'metadata-only', released: false}]->(envelope)
}
CALL (disclosure) {
  UNWIND $subject_ids AS id
  MATCH (subject:Subject {tenant: $tenant, subject_id: id})
  MERGE (disclosure)-[:SCOPED_TO]->(subject)
}

// $object_id and every ancestor, with the events that checked or made them; no row if unknown.
MATCH (root:Envelope {tenant: $tenant, object_id: $object_id})
CALL (root) {
  MATCH (root)-[:WAS_DERIVED_FROM*0..]->(ancestor)
  WITH DISTINCT ancestor
  RETURN collect(ancestor) AS ancestry
}
CALL (ancestry) {
  UNWIND ancestry AS checked
  MATCH (checked)<-[:CHECKED]-(event:Verification)
  WITH event ORDER BY event.recorded_at, event.verification_id
  RETURN collect(event) AS checks
}
RETURN [envelope IN ancestry | {{envelopes/_view}}] AS envelopes,
  [event IN checks | {{envelopes/_verification_view}}] AS verifications,
  [verification IN checks WHERE NOT {{rules/_verification_stands}} | verification.verification_id]
    AS fallen_verification_ids,
  COLLECT {
    UNWIND [ancestor IN ancestry WHERE ancestor.kind = 'declassified'] AS output
    MATCH (output)-[:WAS_GENERATED_BY]->(event:Declassification)
    RETURN {{envelopes/_declassification_view}}
  } AS declassifications,
  COLLECT {
    UNWIND ancestry AS renewed
    MATCH (renewed)-[moved:RENEWED_BY]->(event:Renewal)
    WHERE moved.expires_at = renewed.expires_at AND moved.expires_at > moved.former_expires_at
    WITH event, collect(renewed.object_id) AS object_ids
    RETURN {{envelopes/_renewal_view}} ORDER BY event.recorded_at
  } AS renewals

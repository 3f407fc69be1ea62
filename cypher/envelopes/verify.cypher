// Records the verifications in $rows for $caller in $tenant, and a child for each one confirmed.
//
// Gives one result a row: a `refusal`, or the `event`.
// A tenant's verifications run one at a time, so none can slip past a refutation.
MERGE (tenant:Tenant {name: $tenant})
SET tenant._lock = true REMOVE tenant._lock
MERGE (agent:Agent {tenant: $tenant, name: $caller})
WITH agent
UNWIND $rows AS row
CALL (row, agent) {
  OPTIONAL MATCH (existing:Verification {tenant: $tenant, verification_id: row.verification_id})
  OPTIONAL MATCH (claim:Envelope {tenant: $tenant, object_id: row.claim_id})
  OPTIONAL MATCH (authority:Envelope {tenant: $tenant, object_id: row.authority_id})
  FOREACH (used IN [claim, authority] | SET used._lock = true REMOVE used._lock)
  WITH *, row.integrity AS level
  {{envelopes/_independence}}
  WITH existing, claim, authority, CASE
    WHEN existing IS NOT NULL THEN
      CASE WHEN row.digest <> coalesce(existing.request_digest, 0) THEN {reason: 'id-reused'} END
    WHEN claim IS NULL THEN {reason: 'unknown-claim'}
    WHEN authority IS NULL THEN {reason: 'unknown-authority'}
    WHEN row.result = 'confirmed' AND any(candidate IN [claim] WHERE NOT {{rules/_usable}})
      THEN {reason: 'claim-inactive'}
    WHEN authority = claim THEN {reason: 'authority-is-claim'}
    WHEN coalesce(unfit, dependent) IS NOT NULL THEN coalesce(unfit, dependent)
    WHEN row.result <> 'confirmed' THEN null
    WHEN refuted IS NOT NULL THEN {reason: 'refuted', object_id: refuted.object_id}
    WHEN EXISTS { (:Envelope {tenant: $tenant, object_id: row.object_id}) }
      THEN {reason: 'envelope-id-reused'}
  END AS refusal
  CALL (row, agent, existing, refusal, claim, authority) {
    WITH * WHERE existing IS NULL AND refusal IS NULL
    CREATE (event:Activity:Verification {
        tenant: $tenant, verification_id: row.verification_id, claim_id: row.claim_id,
        authority_id: row.authority_id, method: row.method, result: row.result,
        integrity: row.integrity, verifier: $caller, request_digest: row.digest,
        effective_at: coalesce(datetime(row.effective_at), datetime()), recorded_at: datetime()
      })-[:WAS_ASSOCIATED_WITH]->(agent),
      (event)-[:CHECKED]->(claim), (event)-[:AGAINST]->(authority)
    WITH event
    CALL (row, agent, event, claim) {
      WITH *, [claim {.*, integrity: row.integrity}] AS inputs, [claim] AS parents,
        [row] AS members, 'verified' AS kind
      WHERE row.result = 'confirmed'
      {{rules/_meet}}
      {{envelopes/_create_envelopes}}
      CREATE (envelope)-[:WAS_GENERATED_BY]->(event)
    }
    RETURN head(collect(event)) AS created
  }
  WITH refusal, created, coalesce(created, existing) AS event
  RETURN {refusal: refusal, is_new: created IS NOT NULL, event: {{envelopes/_verification_view}}} AS result
}
RETURN collect(result) AS results

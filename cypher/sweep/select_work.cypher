// Selects for the sweep the work of $agent or of $run_id, or the $verification_ids.
// An agent's work is what it supplied, made or verified, and what it recorded for its delegates.
{{sweep/this}}
CALL () {
  MATCH (:Agent {tenant: $tenant, name: $agent})<-[:WAS_ATTRIBUTED_TO]-(work:Envelope)
  RETURN work
UNION
  MATCH (:Agent {tenant: $tenant, name: $agent})<-[:ACTED_ON_BEHALF_OF]-(:Agent)<-[:WAS_ATTRIBUTED_TO]-(work:Envelope)
  WHERE work.recorded_by = $agent
  RETURN work
UNION
  MATCH (:Agent {tenant: $tenant, name: $agent})<-[:WAS_ASSOCIATED_WITH]-(work:Verification)
  RETURN work
UNION
  MATCH (:Activity {tenant: $tenant, run_id: $run_id})<-[:WAS_GENERATED_BY]-(work:Envelope)
  RETURN work
UNION
  UNWIND $verification_ids AS id
  MATCH (work:Verification {tenant: $tenant, verification_id: id})
  RETURN work
}
CREATE (work)-[:SELECTED_BY]->(sweep)

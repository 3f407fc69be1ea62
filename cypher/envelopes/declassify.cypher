// Records the declassifications in $rows for $caller in $tenant, each with its looser child.
//
// A row carries its method as `rule`, from policy $policy_version. Integrity, canaries and
// staleness pass through unchanged. Gives one result a row: a `refusal`, or the `event`.
MERGE (agent:Agent {tenant: $tenant, name: $caller})
WITH agent
UNWIND $rows AS request
CALL (request, agent) {
  OPTIONAL MATCH (existing:Declassification {tenant: $tenant, declassification_id: request.declassification_id})
  OPTIONAL MATCH (candidate:Envelope {tenant: $tenant, object_id: request.parent_ids[0]})
  SET candidate._lock = true REMOVE candidate._lock
  WITH *, request.rule AS row, datetime() AS now
  WITH existing, candidate AS original, CASE
    WHEN existing IS NOT NULL THEN
      CASE WHEN request.digest <> coalesce(existing.request_digest, 0) THEN {reason: 'id-reused'} END
    WHEN candidate IS NULL THEN {reason: 'unknown-original'}
    WHEN NOT {{rules/_usable}} THEN {reason: 'original-inactive'}
    WHEN {{rules/_sensitivity_rank}}[candidate.sensitivity] > {{rules/_sensitivity_rank}}[row.maximum_input]
      THEN {reason: 'input-too-sensitive'}
    WHEN EXISTS { (:Envelope {tenant: $tenant, object_id: request.object_id}) }
      THEN {reason: 'envelope-id-reused'}
  END AS refusal, {{rules/_requested}} + [
    candidate {.integrity, .canary_ids, .stale},
    CASE WHEN NOT row.anonymises THEN candidate {.subject_ids, .many_subjects, .withdrawn_purposes} END
  ] AS inputs
  CALL (request, agent, existing, refusal, original, inputs) {
    WITH *, request AS row, [request] AS members, [original] AS parents, 'declassified' AS kind
    WHERE existing IS NULL AND refusal IS NULL
    {{rules/_meet}}
    {{envelopes/_create_envelopes}}
    CREATE (envelope)-[:WAS_GENERATED_BY]->(event:Activity:Declassification {
        tenant: $tenant, declassification_id: row.declassification_id,
        object_id: original.object_id, method: row.method, test: row.rule.test,
        test_result: row.test_result, anonymises: row.rule.anonymises, approver: $caller,
        policy_version: $policy_version, recorded_at: datetime(), request_digest: row.digest
      })-[:WAS_ASSOCIATED_WITH]->(agent),
      (event)-[:USED]->(original)
    RETURN head(collect(event)) AS created
  }
  WITH refusal, coalesce(created, existing) AS event
  RETURN {refusal: refusal, event: {{envelopes/_declassification_view}}} AS result
}
RETURN collect(result) AS results

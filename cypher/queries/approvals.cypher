// Who verified or declassified what, and on what authority?
//
// A verification's authority is an envelope; a declassification's is a version of the policy.
//
// $since (time, optional): The earliest event to show.
// $until (end, optional): The latest.
WITH datetime(coalesce($since, '1970-01-01')) AS since, datetime(coalesce($until, '9000-01-01')) AS until
CALL (since, until) {
  MATCH (event:Verification {tenant: $tenant}) WHERE since <= event.recorded_at <= until
  RETURN event, 'verification' AS kind, event.verifier AS who, event.claim_id AS object_id,
    event.authority_id AS authority, event.result AS result
UNION ALL
  MATCH (event:Declassification {tenant: $tenant}) WHERE since <= event.recorded_at <= until
  RETURN event, 'declassification' AS kind, event.approver AS who, event.object_id AS object_id,
    'policy ' + event.policy_version AS authority, event.test + ' ' + event.test_result AS result
}
OPTIONAL MATCH (event)<-[:WAS_GENERATED_BY]-(output:Envelope)
RETURN event.recorded_at AS recorded_at, kind, who, object_id, event.method AS method, authority,
  result, output.object_id AS output_id, output.status AS output_status
ORDER BY recorded_at DESC, object_id

// The declassifications $ids of $tenant.
UNWIND $ids AS id
MATCH (event:Declassification {tenant: $tenant, declassification_id: id})
RETURN collect(event {
  .declassification_id, .object_id, .method, .test, .test_result, .anonymises, .approver,
  .policy_version,
  recorded_at: toString(event.recorded_at)
}) AS rows

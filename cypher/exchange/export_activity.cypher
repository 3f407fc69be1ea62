// The activities $ids of $tenant.
UNWIND $ids AS id
MATCH (step:Activity {tenant: $tenant, activity_id: id})
RETURN collect(step {
  .activity_id, .transform, .run_id, .model, .model_version, .statements,
  recorded_at: CASE WHEN step.imported IS NULL THEN toString(step.recorded_at) END,
  used: [(step)-[:USED]->(input) | input.object_id],
  agents: [(step)-[:WAS_ASSOCIATED_WITH]->(agent) | agent.name],
  informants: [(step)-[:WAS_INFORMED_BY]->(informant) | informant.activity_id]
}) AS rows

// Clauses: records the step that made each of `made`: its own, or the one that `row.activity_id` names.
FOREACH (envelope IN CASE
    WHEN row.activity_id IS NULL AND coalesce(row.transform, row.run_id, row.model) IS NOT NULL
    THEN made END |
  CREATE (envelope)-[:WAS_GENERATED_BY]->(step:Activity {
    tenant: $tenant, transform: row.transform, run_id: row.run_id, model: row.model,
    model_version: row.model_version, recorded_at: datetime()
  })-[:WAS_ASSOCIATED_WITH]->(agent)
  FOREACH (parent IN parents | CREATE (step)-[:USED]->(parent)))
FOREACH (id IN CASE WHEN row.activity_id IS NOT NULL AND made <> [] THEN [row.activity_id] END |
  MERGE (step:Activity {tenant: $tenant, activity_id: id})
    ON CREATE SET step += row {.transform, .run_id, .model, .model_version},
      step.recorded_at = datetime(), step.request_digest = row.activity_digest
  // MERGE would lock the agent until the commit, and so make all of its steps take turns.
  SET step._lock = true REMOVE step._lock
  FOREACH (_ IN CASE WHEN NOT agent IN [(step)-[:WAS_ASSOCIATED_WITH]->(other) | other] THEN [1] END |
    CREATE (step)-[:WAS_ASSOCIATED_WITH]->(agent))
  // A step does not use its own junction.
  FOREACH (parent IN [parent IN parents WHERE NOT EXISTS { (parent)-[:WAS_GENERATED_BY]->(step) }] |
    MERGE (step)-[:USED]->(parent))
  FOREACH (envelope IN made | CREATE (envelope)-[:WAS_GENERATED_BY]->(step)))

// Creates the envelopes in $rows for $caller in $tenant. Their parents are locked or earlier rows.
//
// A row asks for its `own` labels, for the caller's $labels if they `enter` here, or for nothing.
// It stands for its `siblings` too, which have their own ids and statements.
UNWIND $rows AS row
CALL (row) {
  CALL (row) {
    UNWIND row.parent_ids AS id
    MATCH (parent:Envelope {tenant: $tenant, object_id: id})
    RETURN collect(parent) AS parents
  }
  MATCH (agent:Agent {tenant: $tenant, name: coalesce(row.source_principal, $caller)})
  WITH *, {{envelopes/_members}} AS members, row.kind AS kind, datetime() AS now,
    CASE WHEN row.enter THEN $labels ELSE row.own END AS asked
  WITH *, [parent IN parents | {{exchange/_inherited}}] + {{exchange/_asked}}
    + {withdrawn_purposes: {{rules/_withdrawn_by_entering}} } AS inputs
  {{rules/_meet}}
  {{envelopes/_create_envelopes}}
  {{envelopes/_link_subjects}}
  SET envelope.fixed_expires_at = head([row IN [asked] | {{rules/_requested_expiry}}])
  FOREACH (_ IN CASE WHEN member.statements IS NOT NULL THEN [1] END |
    SET envelope.statements = member.statements)
  FOREACH (own IN CASE WHEN row.own IS NOT NULL THEN [row.own] END |
    SET envelope += {
      status: own.status, imported_at: now,
      created_at: CASE WHEN datetime(own.created_at) < now THEN datetime(own.created_at) ELSE now END
    }
    FOREACH (_ IN CASE WHEN own.erased_at IS NOT NULL THEN [1] END |
      SET envelope += {
        canary_ids: [], statements: null, erased_at: datetime(own.erased_at),
        unlink_at: datetime(own.erased_at) + duration({days: $record_days})
      }))
  FOREACH (fields IN CASE WHEN row.step IS NOT NULL THEN [row.step] END |
    CREATE (envelope)-[:WAS_GENERATED_BY]->(step:Activity {
      tenant: $tenant, transform: fields.transform, run_id: fields.run_id, model: fields.model,
      model_version: fields.model_version, recorded_at: datetime(fields.recorded_at)
    })-[:WAS_ASSOCIATED_WITH]->(agent)
    FOREACH (parent IN [parent IN parents WHERE fields.used IS NULL OR parent.object_id IN fields.used] |
      CREATE (step)-[:USED]->(parent)))
}

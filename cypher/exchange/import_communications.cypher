// Links each of $rows, an activity of $tenant, to the one that informed it.
UNWIND $rows AS row
MATCH (informed:Activity {tenant: $tenant, activity_id: row.informed}),
  (informant:Activity {tenant: $tenant, activity_id: row.informant})
MERGE (informed)-[:WAS_INFORMED_BY]->(informant)

// Those of $suppliers (a `name`, and the `subject_id` that it would have) that are people, and
// those that are logins of no stated kind, which may be a member of staff's.
WITH COLLECT { MATCH (token:Token {tenant: $tenant}) RETURN token.name } AS logins
UNWIND $suppliers AS supplier
OPTIONAL MATCH (agent:Agent {tenant: $tenant, name: supplier.name})
RETURN collect(CASE
  WHEN agent.kind = 'person' OR EXISTS { MATCH (:Subject {tenant: $tenant, subject_id: supplier.subject_id}) }
  THEN supplier.name END) AS people,
  collect(CASE WHEN agent.kind IS NULL AND supplier.name IN logins THEN supplier.name END) AS logins

// The agents of $tenant whose names are $ids.
UNWIND $ids AS id
MATCH (agent:Agent {tenant: $tenant, name: id})
RETURN collect(agent {
  .name, .kind, .statements,
  acted_for: [(agent)-[:ACTED_ON_BEHALF_OF]->(responsible) | responsible.name]
}) AS rows

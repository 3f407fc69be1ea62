// Clauses: `sweep` accounts for `copy`, and goes on with it, unless it has long been overwritten.
WITH * WHERE copy.state <> 'overwritten' OR copy.encrypted_locator IS NOT NULL
FOREACH (_ IN CASE WHEN NOT sweep IN [(copy)-[:RECALLED_BY]->(other) | other] THEN [1] END |
  CREATE (copy)-[:RECALLED_BY]->(sweep))

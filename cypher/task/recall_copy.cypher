// Clauses: `sweep` accounts for `copy`, and orders its deletion if it may still be there.
// A write that is still under its lease is waited for.
SET copy._lock = true REMOVE copy._lock
WITH * WHERE copy.state <> 'overwritten' OR copy.encrypted_locator IS NOT NULL
MERGE (copy)-[:RECALLED_BY]->(sweep)
SET copy += CASE copy.state
  WHEN 'stored' THEN {state: 'pending', due_at: datetime()}
  WHEN 'registered' THEN {state: 'pending', due_at: copy.lease_until}
  WHEN 'overwritten' THEN {state: 'attested', statement: 'overwritten'}
  ELSE {} END
WITH *

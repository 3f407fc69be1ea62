// Clauses: binds each `notice` of $tenant whose `sink` has yet to be told of its `sweep`.
MATCH (sweep)-[notice:MUST_NOTIFY {untold_in: $tenant}]->(sink)
USING INDEX notice:MUST_NOTIFY(untold_in)

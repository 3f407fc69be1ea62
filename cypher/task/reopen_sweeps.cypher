// Clauses: if `copy` is open, so is every sweep that accounts for it.
CALL (copy) {
  MATCH (copy)-[:RECALLED_BY]->(owner:Sweep) WHERE copy.cleared_at IS NULL
  SET owner._lock = true REMOVE owner._lock
  WITH owner WHERE owner.state = 'complete'
  SET owner.state = 'clearing', owner.completed_at = null, owner.reopened = owner.reopened + 1
}

// Clauses: binds each `request` of $tenant that may be open, and reads none of the others. One that
// was settled opens again only by a change, an unfinished sweep, or a recipient to be told.
CALL () {
  MATCH (request:Request {unsettled_in: $tenant}) RETURN request
UNION
  MATCH (sweep:Sweep {tenant: $tenant})-[:MADE_UNDER]->(request)
  USING INDEX sweep:Sweep(state, tenant)
  WHERE sweep.state IN ['fencing', 'clearing']
  RETURN request
UNION
  {{sweeps/requests/_untold_notices}}
  MATCH (sweep)-[:MADE_UNDER]->(request)
  RETURN request
}

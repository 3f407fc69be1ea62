// Up to $limit each of the requests, sweeps and holds whose reference or id has one of $starts.
RETURN COLLECT {
  UNWIND $starts AS start
  MATCH (request:Request {tenant: $tenant}) USING INDEX request:Request(tenant, reference)
  WHERE request.reference STARTS WITH start
  WITH DISTINCT request LIMIT $limit
  WITH request, {{sweeps/requests/_answered_at}} AS answered_at
  RETURN {{sweeps/requests/_summary}}
} AS requests, COLLECT {
  UNWIND $starts AS start
  MATCH (sweep:Sweep {tenant: $tenant}) USING INDEX sweep:Sweep(tenant, sweep_id)
  WHERE sweep.sweep_id STARTS WITH start
  WITH DISTINCT sweep LIMIT $limit
  RETURN {{reports/search/_sweep}}
} AS sweeps, COLLECT {
  UNWIND $starts AS start
  MATCH (hold:Hold {tenant: $tenant}) USING INDEX hold:Hold(tenant, hold_id)
  WHERE hold.hold_id STARTS WITH start
  WITH DISTINCT hold LIMIT $limit
  RETURN {{sweeps/holds/_view}}
} AS holds

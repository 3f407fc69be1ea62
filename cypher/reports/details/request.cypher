// Who made request $reference, and its sweeps as rows of a list.
MATCH (request:Request {tenant: $tenant, reference: $reference})
RETURN {{sweeps/requests/_people}} AS subject_ids, COLLECT {
  MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep) RETURN {{reports/search/_sweep}} ORDER BY sweep.started_at
} AS sweeps, COLLECT {
  MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep)
  UNWIND {{sweeps/requests/_untold}} AS sink
  RETURN {sweep_id: sweep.sweep_id, sink: sink}
} AS untold, EXISTS {
  MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep) WHERE {{sweeps/requests/_is_deleting}}
} AS is_deleting

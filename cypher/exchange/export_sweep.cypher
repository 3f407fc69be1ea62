// The sweeps $ids of $tenant. Their reasons and references are free text, and stay here.
UNWIND $ids AS id
MATCH (sweep:Sweep {tenant: $tenant, sweep_id: id})
RETURN collect(sweep {.sweep_id, .kind, .state, .requested_by, started_at: toString(sweep.started_at)}) AS rows

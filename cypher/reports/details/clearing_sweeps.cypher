// The sweeps that a hold may be keeping open: unfinished erasures, and those with a held copy.
MATCH (sweep:Sweep {state: 'clearing', tenant: $tenant})
WHERE sweep.kind IN {{kinds.strips}} OR EXISTS { (sweep)<-[:RECALLED_BY]-({state: 'held'}) }
RETURN {{reports/search/_sweep}} AS sweep ORDER BY sweep.started_at

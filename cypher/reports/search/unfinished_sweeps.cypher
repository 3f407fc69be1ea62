// The newest $limit sweeps that are under way.
MATCH (sweep:Sweep {tenant: $tenant}) USING INDEX sweep:Sweep(state, tenant)
WHERE sweep.state IN ['fencing', 'clearing', 'lifting']
WITH sweep ORDER BY sweep.started_at DESC LIMIT $limit
RETURN {{reports/search/_sweep}} AS sweep

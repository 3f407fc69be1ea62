// The newest $limit sweeps that are of one of $kinds, whose standing is one of $standings, and that
// started by $until if that is given.
UNWIND $kinds AS kind
UNWIND $standings AS standing
CALL (kind, standing) {
  MATCH (sweep:Sweep {tenant: $tenant, kind: kind, standing: standing})
  USING INDEX sweep:Sweep(tenant, kind, standing, started_at)
  WHERE sweep.started_at <= datetime(coalesce($until, '9000-01-01'))
  RETURN sweep ORDER BY sweep.tenant DESC, sweep.kind DESC, sweep.standing DESC, sweep.started_at DESC
  LIMIT $limit
}
WITH sweep ORDER BY sweep.started_at DESC LIMIT $limit
RETURN {{reports/search/_sweep}} AS sweep

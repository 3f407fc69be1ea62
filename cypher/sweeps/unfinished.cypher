// The sweeps of every tenant that have work left, other than to wait for their copies.
MATCH (sweep:Sweep) WHERE sweep.state IN ['fencing', 'lifting', 'clearing'] AND sweep.tenant IS NOT NULL
WITH sweep WHERE CASE
  WHEN sweep.state <> 'clearing' OR (sweep.kind IN {{kinds.strips}} AND sweep.stripped IS NULL) THEN true
  ELSE {{sweeps/_is_clear}} END
RETURN sweep.tenant AS tenant, sweep.sweep_id AS sweep_id ORDER BY sweep.started_at

// The sweep's copies as they would stand once it had recalled them, counted by sink and state.
// Those of $held_ids wait. With those that are pending come their tasks.
{{sweeps/_this}}
MATCH (sweep)<-[:RECALLED_BY]-(copy)-[:COPY_OF]->(envelope)
WITH copy, envelope.object_id IN $held_ids AS is_held, {{sweeps/tasks/_recalled}} AS changes
WITH is_held, {{sweeps/tasks/_task}} + [false] AS task, copy {
  .sink, .last_error, .cleared_at, .lease_id,
  state: coalesce(changes.state, copy.state), due_at: coalesce(changes.due_at, copy.due_at),
  recheck_asked_at: coalesce(changes.recheck_asked_at, copy.recheck_asked_at)
} AS copy
WITH *, CASE WHEN is_held AND {{sweeps/holds/_can_wait}} THEN 'held' ELSE copy.state END AS state
RETURN copy.sink AS sink, state, count(*) AS count, max(copy.last_error) AS last_error,
  count(CASE WHEN {{sweeps/tasks/_is_rechecking}} THEN 1 END) AS rechecking,
  collect(CASE state WHEN 'pending' THEN task END) AS tasks
ORDER BY sink

// Expression: whether `sweep` waits for no copy: none is open or has yet to be read again.
NOT EXISTS {
  MATCH (sweep)<-[:RECALLED_BY]-(copy) WHERE {{sweeps/tasks/_is_rechecking}} OR (copy.cleared_at IS NULL
    AND NOT (copy.state = 'unaccounted' AND sweep.kind IN {{kinds.by_clock}}))
}

// Expression: whether `sweep` waits for nothing: no open copy, and nothing erased under a hold.
(NOT EXISTS { MATCH (sweep)<-[:RECALLED_BY]-(copy) WHERE copy.cleared_at IS NULL }
  AND (sweep.kind <> 'erase' OR {{sweep/held_members}} = []))

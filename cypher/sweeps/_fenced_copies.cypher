// Clauses: binds each `copy` of `envelope` that `sweep` recalls for being a member's. A supersession
// recalls only from $current_only_sinks, or sinks that were so and are no longer among $sinks.
WITH * WHERE sweep.kind IN {{kinds.deletes_all}} + {{kinds.deletes_current_only}}
MATCH (envelope)<-[:COPY_OF]-(copy:Copy)
WHERE sweep.kind IN {{kinds.deletes_all}} OR copy.sink IN $current_only_sinks
  OR (NOT copy.sink IN $sinks AND EXISTS { (copy)-[:KEPT_IN]->(:Sink {current_only: true}) })
WITH * WHERE NOT (sweep.kind IN {{kinds.by_clock}} AND {{sweeps/upkeep/_only_reports}})
  AND NOT (sweep.in_place IS NOT NULL AND EXISTS { (copy)-[:SPARED_BY]->(sweep) })

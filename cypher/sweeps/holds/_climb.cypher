// Clause: binds `found`, what is not yet `seen` at or above every `stride`-th of `starts`.
//
// Neo4j searches from each start afresh, which would walk a long chain once for each of its links.
// A few starts see most of it, and the rest stop there. Prime strides do not miss interleaved chains.
CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}

// Clause: binds each active `hold` of $tenant that may cover one of `envelopes`.
//
// While the holds cover little, that is all of them. Otherwise it is those that lie above, so that
// a large hold costs nothing to work that it does not concern. This is no expression because,
// inside a CASE or a list, Neo4j lists every path where it would otherwise visit each node once.
CALL (envelopes) {
  CALL () {
    MATCH (hold:Hold {tenant: $tenant, active: true})
    CALL (hold) { MATCH (hold)<-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM*0..]-(below) RETURN DISTINCT below }
    WITH below LIMIT 500
    RETURN CASE WHEN count(*) < 500 THEN collect(below) END AS few
  }
  CALL (envelopes, few) {
    UNWIND CASE WHEN few IS NULL THEN envelopes END AS start
    MATCH (start)-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM]->(above)
    RETURN collect(DISTINCT above) AS starts
  }
  WITH starts, coalesce(few, []) AS seen, 509 AS stride
  {{sweeps/holds/_climb}}
  WITH starts, seen + found AS seen, 23 AS stride
  {{sweeps/holds/_climb}}
  WITH starts, seen + found AS seen, 1 AS stride
  {{sweeps/holds/_climb}}
  UNWIND seen + found AS hold
  WITH hold WHERE hold:Hold AND hold.active AND hold.tenant = $tenant
  RETURN hold
}

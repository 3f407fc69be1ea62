// The denials among the latest $examined decisions on each of $sinks, by sink and reason.
UNWIND $sinks AS sink
CALL (sink) {
  MATCH (disclosure:Disclosure {tenant: $tenant, sink: sink})
  USING INDEX disclosure:Disclosure(tenant, sink, decided_at)
  WHERE disclosure.decided_at IS NOT NULL
  WITH disclosure ORDER BY disclosure.tenant DESC, disclosure.sink DESC, disclosure.decided_at DESC
  LIMIT $examined
  CALL (disclosure) {
    MATCH (disclosure)-[decided:DECIDED]->()
    RETURN decided.decision AS decision, decided.reason AS reason, decided.released AS released
  UNION ALL
    UNWIND disclosure.unknown_ids AS id
    RETURN 'DENY' AS decision, 'unknown' AS reason, disclosure.observe_only AS released
  }
  RETURN decision, reason, released, disclosure.decided_at AS at LIMIT $examined
}
WITH * WHERE decision = 'DENY'
RETURN sink, reason, count(*) AS denials, count(CASE WHEN released THEN 1 END) AS released_anyway,
  toString(max(at)) AS last_at
ORDER BY denials DESC, sink, reason

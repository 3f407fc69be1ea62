// Which disclosures were denied, by sink and reason?
//
// `released_anyway` counts those where the caller was only observing, and let the content out.
//
// $since (time, optional): The earliest decision to count.
// $until (end, optional): The latest.
CALL () {
  MATCH (disclosure)-[decided:DECIDED {decision: 'DENY'}]->()
  USING INDEX decided:DECIDED(decision)
  WHERE disclosure.tenant = $tenant
  RETURN disclosure, decided.reason AS reason, decided.released AS released
UNION ALL
  // An id that the store does not know has no envelope for an edge to end at.
  MATCH (disclosure:Disclosure {tenant: $tenant}) WHERE disclosure.unknown_count > 0
  UNWIND disclosure.unknown_ids AS id
  RETURN disclosure, 'unknown' AS reason, disclosure.observe_only AS released
}
WITH * WHERE ($since IS NULL OR disclosure.decided_at >= datetime($since))
  AND ($until IS NULL OR disclosure.decided_at <= datetime($until))
RETURN disclosure.sink AS sink, reason, count(*) AS denials,
  count(CASE WHEN released THEN 1 END) AS released_anyway, max(disclosure.decided_at) AS last_at
ORDER BY denials DESC, sink, reason

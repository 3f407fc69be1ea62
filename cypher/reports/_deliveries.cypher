// Clause: binds each `disclosure` that released or exported any of `envelopes`, those as `given`,
// and its recipient as `sink`. An export that does not list what it held, held all that was older.
CALL (envelopes) {
  UNWIND envelopes AS envelope
  MATCH (envelope)<-[link:DECIDED|EXPORTED]-(disclosure) WHERE link.released OR type(link) = 'EXPORTED'
  RETURN disclosure, collect(DISTINCT envelope) AS given
UNION ALL
  MATCH (disclosure:Disclosure {tenant: $tenant, sink: 'prov-export'})
  WHERE disclosure.decided_at IS NOT NULL AND disclosure.is_listed IS NULL AND disclosure.recipient IS NOT NULL
  RETURN disclosure, [envelope IN envelopes WHERE envelope.created_at <= disclosure.decided_at
    AND NOT disclosure IN [(envelope)<-[:EXPORTED]-(export) | export]] AS given
}
CALL (disclosure) {
  MATCH (disclosure)-[:TO]->(known:Sink) RETURN known {.name, .operator, .region} AS sink
UNION ALL
  WITH * WHERE disclosure.recipient IS NOT NULL
  OPTIONAL MATCH (known:Sink {policy_version: disclosure.policy_version, name: disclosure.recipient})
  RETURN {name: disclosure.recipient, operator: known.operator, region: known.region} AS sink
}

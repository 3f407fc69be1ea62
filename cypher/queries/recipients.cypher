// Which recipients received a subject's data, when, and in which region?
//
// Released content counts, and so do PROV exports, under the purpose `provenance-exchange`. Erased
// objects are included, and operator and region are as the policy had them at the time.
//
// $subject_ids (subjects): The ids of one person.
// <reports/_subject_envelopes>
MATCH (subject:Subject {tenant: $tenant}) WHERE subject.subject_id IN $subject_ids
CALL (subject) {
  MATCH (subject)<-[link:ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE link.anonymised IS NULL]-+(envelope)
  RETURN DISTINCT envelope
}
WITH envelope, count(*) AS subject_count
// </reports/_subject_envelopes>
WITH collect(envelope) AS envelopes
// <reports/_deliveries>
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
// </reports/_deliveries>
WITH disclosure, given, sink.name AS sink, sink.operator AS operator, sink.region AS region,
  disclosure.purpose AS purpose, disclosure.decided_at AS at
UNWIND given AS envelope
RETURN sink, operator, region, purpose, count(DISTINCT envelope) AS objects,
  count(DISTINCT disclosure) AS disclosures, min(at) AS first_at, max(at) AS last_at
ORDER BY sink, purpose, first_at

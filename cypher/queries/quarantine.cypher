// What is in quarantine, awaiting verification?
//
// One row for each live object and sink that today's policy would still quarantine. An object
// leaves once a verified child of it is trusted enough for the sink. One that is refuted, or whose
// ancestor is, waits for nothing, and is listed only on request.
//
// $sink (sink, optional): Only this sink.
// $state (text, optional): `waiting`, which is the default, `refuted` or `all`.
// $policy_version (policy): The policy to judge by.
MATCH (entry:Quarantine {tenant: $tenant})<-[:QUARANTINED]-(envelope)
USING INDEX entry:Quarantine(tenant)
WHERE entry.sink = coalesce($sink, entry.sink)
MATCH (sink:Sink {policy_version: $policy_version, name: entry.sink})
WITH envelope, sink, entry.purpose AS purpose, entry.since AS since,
  envelope.subject_ids AS scope, true AS window_open
// <rules/_decide>
WITH *, CASE
  WHEN envelope IS NULL THEN 'unknown'
  WHEN envelope.status <> 'ACTIVE' THEN 'not-active'
  WHEN envelope.expires_at <= datetime() THEN 'expired'
  WHEN envelope.stale AND sink.current_only THEN 'stale'
  WHEN none(name IN envelope.allowed_sinks WHERE name IN ['*', sink.name] OR name IN sink.groups)
    THEN 'sink-not-allowed'
  WHEN none(name IN envelope.purposes WHERE name IN ['*', purpose])
    OR none(name IN sink.purposes WHERE name IN ['*', purpose])
    THEN 'purpose-not-allowed'
  WHEN any(name IN envelope.withdrawn_purposes WHERE name IN ['*', purpose]) THEN 'purpose-withdrawn'
  WHEN any(id IN envelope.subject_ids WHERE CASE WHEN id IN scope THEN false ELSE NOT EXISTS {
      MATCH (:Subject {tenant: envelope.tenant, subject_id: id})-[:SAME_AS*1..2]-(same) WHERE same.subject_id IN scope
    } END) THEN 'subject-out-of-scope'
  WHEN envelope.many_subjects AND NOT sink.multi_subject THEN 'many-subjects'
  WHEN sink.diagnostic AND NOT window_open THEN 'window-closed'
  WHEN sink.payload = 'metadata' THEN 'metadata-only'
  WHEN {PUBLIC: 0, INTERNAL: 1, PERSONAL: 2, RESTRICTED: 3}[envelope.sensitivity] > {PUBLIC: 0, INTERNAL: 1, PERSONAL: 2, RESTRICTED: 3}[sink.maximum_sensitivity]
    THEN 'too-sensitive'
  WHEN {UNTRUSTED: 0, ASSERTED: 1, VERIFIED: 2}[envelope.integrity] < {UNTRUSTED: 0, ASSERTED: 1, VERIFIED: 2}[sink.minimum_integrity]
    THEN 'integrity-too-low'
  ELSE 'allowed'
END AS reason
WITH *, CASE reason
  WHEN 'allowed' THEN 'ALLOW'
  WHEN 'metadata-only', 'window-closed' THEN 'ALLOW_METADATA'
  WHEN 'integrity-too-low' THEN 'QUARANTINE'
  ELSE 'DENY'
END AS decision
// </rules/_decide>
WITH envelope, sink, min(since) AS since, collect(decision) AS decisions,
// <rules/_integrity_rank>
{UNTRUSTED: 0, ASSERTED: 1, VERIFIED: 2}
// </rules/_integrity_rank>
  AS rank
WHERE 'QUARANTINE' IN decisions AND NOT EXISTS {
  MATCH (envelope)(()<-[:WAS_DERIVED_FROM]-(:Envelope {kind: 'verified'}))+(candidate)
  WHERE rank[candidate.integrity] >= rank[sink.minimum_integrity] AND
  // <rules/_usable>
  (candidate.status = 'ACTIVE' AND coalesce(candidate.expires_at > datetime(), true))
  // </rules/_usable>
}
CALL (envelope) {
  MATCH (envelope)-[:WAS_DERIVED_FROM*0..]->(ancestor)
  WITH DISTINCT ancestor
  MATCH (ancestor)<-[:CHECKED]-(verification:Verification {result: 'refuted'})
  WHERE
  // <rules/_verification_stands>
  (NOT EXISTS { (verification)-[:SELECTED_BY]->(:Sweep {kind: 'revoke'}) }
    AND NOT EXISTS {
      MATCH (verification)-[:AGAINST]->(basis)
      WHERE basis.status = 'REVOKED'
        OR EXISTS { (basis)-[:REACHED_BY]->(:Sweep {kind: 'revoke'}) }
        OR {UNTRUSTED: 0, ASSERTED: 1, VERIFIED: 2}[basis.integrity] < {UNTRUSTED: 0, ASSERTED: 1, VERIFIED: 2}[verification.integrity]
    })
  // </rules/_verification_stands>
  RETURN head(collect(ancestor)) AS refuted
}
WITH *, CASE WHEN refuted IS NULL THEN 'waiting' ELSE 'refuted' END AS state,
  toLower(coalesce($state, 'waiting')) AS wanted
WHERE state = wanted OR NOT wanted IN ['waiting', 'refuted']
RETURN envelope.object_id AS object_id, sink.name AS sink, state,
  CASE
    WHEN refuted = envelope THEN 'it was refuted'
    WHEN refuted IS NOT NULL THEN 'it comes from ' + refuted.object_id + ', which was refuted'
    ELSE 'it is ' + envelope.integrity + ', and the sink needs ' + sink.minimum_integrity
  END AS why,
  COUNT { (envelope)<-[:CHECKED]-() } AS checks, envelope.transform AS transform,
  envelope.source_principal AS source_principal, since, envelope.expires_at AS expires_at
ORDER BY since, object_id, sink

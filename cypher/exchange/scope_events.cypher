// The verifications, renewals and disclosures of the envelopes $ids in $tenant.
// With $since, an older disclosure is there only if one of its copies has been cleared since.
// The disclosures of $shared_ids are mostly other people's business, and are left out.
UNWIND $ids AS id
MATCH (envelope:Envelope {tenant: $tenant, object_id: id})
UNWIND [(envelope)<-[:CHECKED]-(event) | ['verification', event.verification_id]]
  + [(envelope)-[:RENEWED_BY]->(event) | ['renewal', event.renewal_id]]
  + [(envelope)<-[:DECIDED]-(event) WHERE coalesce(event.decided_at >= datetime($since), true) |
    ['disclosure', event.disclosure_id]]
  + [(envelope)<-[:COPY_OF]-(copy) WHERE copy.cleared_at >= datetime($since) |
    ['disclosure', copy.disclosure_id]] AS event
WITH event WHERE NOT (event[0] = 'disclosure' AND id IN $shared_ids)
RETURN collect(DISTINCT event) AS events

// One step up from the envelopes $ids of $tenant: their parents, and what verified them.
// With $impersonal, only those that are about nobody and mention nobody.
UNWIND $ids AS id
MATCH (envelope:Envelope {tenant: $tenant, object_id: id})
UNWIND envelope.parent_ids
  + [(envelope)<-[:CHECKED]-(verification) | verification.authority_id] AS above
WITH DISTINCT above WHERE NOT $impersonal OR EXISTS {
  MATCH (shared:Envelope {tenant: $tenant, object_id: above, subject_ids: [], many_subjects: false})
  WHERE NOT EXISTS { (shared)-[:ABOUT|MENTIONS]->() }
}
RETURN collect(above) AS ids

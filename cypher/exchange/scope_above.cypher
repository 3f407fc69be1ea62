// One step up from the envelopes $ids of $tenant: their parents, and what verified them.
UNWIND $ids AS id
MATCH (envelope:Envelope {tenant: $tenant, object_id: id})
UNWIND envelope.parent_ids
  + [(envelope)<-[:CHECKED]-(verification) | verification.authority_id] AS above
RETURN collect(DISTINCT above) AS ids

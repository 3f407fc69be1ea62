// A row if one of $own is a subject of the request $reference, or one of $anyones is any subject.
MATCH (request:Request {tenant: $tenant, reference: $reference})
WHERE any(id IN {{sweeps/requests/_people}} WHERE id IN $own)
  OR EXISTS { MATCH (request)<-[:MADE_UNDER]-(work) WHERE any(id IN work.subject_ids WHERE id IN $own) }
RETURN true AS found
UNION
UNWIND $anyones AS id
MATCH (:Subject {tenant: $tenant, subject_id: id})
RETURN true AS found

// A row if request $reference names people, and none of them is one of $subject_ids or linked to one.
// If this $is_work, only those count for whom it was logged.
MATCH (request:Request {tenant: $tenant, reference: $reference})
WHERE NOT $is_work OR EXISTS { (request)<-[:ASKED]-() }
WITH {{sweeps/requests/_people}} AS named
WHERE named <> [] AND NOT EXISTS {
  UNWIND named AS id
  MATCH (subject:Subject {tenant: $tenant, subject_id: id})
  WHERE any(same IN {{sweeps/people/_ids}} WHERE same.subject_id IN $subject_ids)
} AND none(id IN named WHERE id IN $subject_ids)
RETURN true AS found

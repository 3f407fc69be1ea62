// Notes $subject_ids as the person who made request $reference, unless another was named after $at.
MERGE (request:Request {tenant: $tenant, reference: $reference})
WITH request WHERE coalesce(request.askers_named_at <= datetime($at), true)
SET request.askers_named_at = datetime($at)
FOREACH (former IN [(request)<-[asked:ASKED]-() | asked] | DELETE former)
FOREACH (id IN $subject_ids |
  MERGE (subject:Subject {tenant: $tenant, subject_id: id}) ON CREATE SET subject.status = 'ACTIVE'
  CREATE (subject)-[:ASKED]->(request))

// Adds $change to the history of request $reference, once. The request takes the facts of its
// latest change, and is unsettled until `settle` finds it answered.
MERGE (request:Request {tenant: $tenant, reference: $reference})
MERGE (request)<-[:CHANGED]-(added:RequestChange {tenant: $tenant, change_id: $change.change_id})
  ON CREATE SET added += $change, added += {
    changed_at: datetime($change.changed_at),
    received_on: date($change.received_on), deadline: date($change.deadline)
  }
WITH request
MATCH (request)<-[:CHANGED]-(change)
WITH request, change ORDER BY change.changed_at, change.change_id
WITH request, collect(change) AS changes
WITH request, changes[0] AS first, changes[-1] AS latest,
  [change IN changes WHERE change.action IN ['refuse', 'close']][-1] AS ending
SET request += latest {.right, .regulation, .received_on, .deadline, .outcome},
  request.logged_at = first.changed_at, request.unsettled_in = $tenant,
  request.ended_at = CASE WHEN latest.outcome IS NOT NULL THEN ending.changed_at END

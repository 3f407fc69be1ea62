// Takes the answered requests of every tenant out of the index of unsettled ones. Each is judged
// again under its lock, which a change takes too.
MATCH (request:Request) WHERE request.unsettled_in IS NOT NULL
WITH request WHERE {{sweeps/requests/_answered_at}} IS NOT NULL
SET request._lock = true REMOVE request._lock
WITH request WHERE {{sweeps/requests/_answered_at}} IS NOT NULL
REMOVE request.unsettled_in

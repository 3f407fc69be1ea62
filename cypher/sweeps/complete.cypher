// Completes the sweep if it still waits for nothing. Its subjects' readable ids go with that.
{{sweeps/_this}}
SET sweep._lock = true REMOVE sweep._lock
WITH sweep WHERE sweep.state = 'clearing' AND {{sweeps/_is_clear}}
  // A member that a hold keeps is no tombstone yet.
  AND NOT (sweep.kind IN {{kinds.strips}} AND EXISTS { MATCH (sweep)<-[:REACHED_BY]-(member) WHERE member.erased_at IS NULL })
SET sweep.state = 'complete', sweep.completed_at = datetime()
FOREACH (subject IN [(sweep)<-[:SELECTED_BY]-(subject:Subject {status: 'ERASED'})
    WHERE sweep.kind = 'erase' | subject] |
  REMOVE subject.encrypted_id, subject.near_hash)
RETURN true AS completed

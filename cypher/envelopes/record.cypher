// Admits and derives $rows for $caller in $tenant: lock the parents, read them, compute the labels.
//
// Also takes $locked_ids (every parent) and $subjects. A row sees the rows before it. It stands for
// its `siblings` too, which differ from it only in their ids. Gives, for each row, a refusal, under
// which nothing of it is written; how many envelopes it repeats; and those, followed by the first
// that it makes, which the others are like.
CYPHER replan=skip
{{envelopes/_lock_subjects}}
{{envelopes/_lock_envelopes}}
MERGE (caller:Agent {tenant: $tenant, name: $caller})
WITH *
UNWIND $rows AS row
CALL (row, caller, blocked, all_locked) {
  WITH {{envelopes/_members}} AS members
  CALL (members) {
    UNWIND members AS member
    MATCH (existing:Envelope {tenant: $tenant, object_id: member.object_id})
    RETURN collect(properties(existing)) AS repeated, collect(member.object_id) AS repeated_ids,
      min(CASE WHEN member.digest <> coalesce(existing.request_digest, 0) THEN member.object_id END) AS reused_id
  }
  CALL (row, all_locked) {
    UNWIND row.parent_ids AS id
    MATCH (parent:Envelope {tenant: $tenant, object_id: id})
    // One that was missing a moment ago may have been committed since.
    FOREACH (_ IN CASE WHEN NOT all_locked THEN [1] END | SET parent._lock = true REMOVE parent._lock)
    RETURN collect(parent) AS parents
  }
  WITH *, datetime() AS now, [parent IN parents | properties(parent)] AS states
  WITH *, states + {{rules/_requested}} AS inputs
  {{rules/_meet}}
  WITH repeated, parents, states, labels,
    CASE WHEN repeated = [] THEN members ELSE [member IN members WHERE NOT member.object_id IN repeated_ids] END AS members,
    CASE
      WHEN reused_id IS NOT NULL THEN {reason: 'id-reused', member_id: reused_id}
      WHEN size(repeated) = size(members) THEN null
      WHEN size(parents) < size(row.parent_ids) THEN
        {reason: 'unknown-parent', found: [state IN states | state.object_id]}
      WHEN any(candidate IN states WHERE NOT {{rules/_usable}}) THEN
        head([candidate IN states WHERE NOT {{rules/_usable}} |
          candidate {reason: 'inactive-parent', .object_id, .status}])
      WHEN row.activity_id IS NOT NULL AND EXISTS {
        MATCH (step:Activity {tenant: $tenant, activity_id: row.activity_id})
        WHERE coalesce(step.request_digest, 0) <> row.activity_digest
      } THEN {reason: 'activity-reused'}
      WHEN any(id IN labels.subject_ids WHERE any(member IN members WHERE id IN member.names)) THEN
        head([member IN members WHERE any(id IN labels.subject_ids WHERE id IN member.names) |
          {reason: 'names-subject', member_id: member.object_id, subject_ids: labels.subject_ids}])
      WHEN row.subject_ids IS NULL AND row.mentioned_ids IS NULL AND parents <> [] THEN null
      WHEN any(envelope IN [labels] WHERE {{rules/_lacks_expiry}}) THEN {reason: 'no-expiry'}
      ELSE head([subject IN blocked
        WHERE subject.subject_id IN row.subject_ids OR subject.subject_id IN row.mentioned_ids |
        subject {reason: 'subject-blocked', .*}])
    END AS refusal
  CALL (row, caller, members, refusal, parents, labels) {
    WITH *, CASE WHEN parents = [] THEN 'source' WHEN row.junction THEN 'junction' ELSE 'derived' END AS kind
    WHERE members <> [] AND refusal IS NULL
    {{envelopes/_find_agent}}
    {{envelopes/_create_envelopes}}
    {{envelopes/_link_subjects}}
    RETURN collect(envelope) AS made, head(collect(agent)) AS agent
  }
  {{envelopes/_link_activity}}
  RETURN [refusal, size(repeated), [stored IN repeated + [first IN made[..1] | properties(first)] | [
    {{envelope.values}},
    CASE WHEN row.asks THEN head([envelope IN [stored] | head([now IN [stored.created_at] | {{envelopes/_clamped}}])]) END,
    CASE WHEN stored.status <> 'ERASED' AND (stored.purposes = [] OR stored.allowed_sinks = [])
      THEN [state IN states | state {.object_id, .purposes, .allowed_sinks}] END
  ]]] AS result
}
RETURN collect(result) AS results

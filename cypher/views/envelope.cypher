// Expression: `envelope` as replies show it, in the order of the fields of the model `Envelope`.
// A list is sent in half the time of a map, and the driver reads times far faster as text.
head([stored IN [properties(envelope)] | [
  stored.object_id, stored.kind, stored.parent_ids, stored.transform, stored.source_principal,
  stored.subject_ids, stored.many_subjects, coalesce(stored.mentioned_ids, []),
  stored.sensitivity, stored.integrity, stored.purposes, stored.allowed_sinks, stored.canary_ids,
  toString(stored.expires_at), stored.status, stored.stale, toString(stored.created_at),
  stored.source_key, stored.version
]])

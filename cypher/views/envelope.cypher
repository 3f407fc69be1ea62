// Expression: `envelope` as replies show it. Times are text, which the driver reads far faster.
envelope {
  .object_id, .kind, .parent_ids, .transform, .source_principal, .subject_ids, .many_subjects,
  .sensitivity, .integrity, .purposes, .allowed_sinks, .canary_ids, .status, .stale,
  .source_key, .version,
  mentioned_ids: coalesce(envelope.mentioned_ids, []),
  expires_at: toString(envelope.expires_at),
  created_at: toString(envelope.created_at)
}

// Expression: `envelope` as a row of a list.
envelope {
  .object_id, .sensitivity, .integrity, .status, .purposes, step: envelope.transform,
  agent: envelope.source_principal, run: head([(envelope)-[:WAS_GENERATED_BY]->(made) | made.run_id]),
  created_at: toString(envelope.created_at), expires_at: toString(envelope.expires_at)
}

// For each of $subject_ids in $tenant, the envelopes about them. Anonymised output is not.
UNWIND $subject_ids AS id
RETURN COLLECT {
  MATCH (subject:Subject {tenant: $tenant, subject_id: id})
  MATCH (subject)<-[link:ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE link.anonymised IS NULL]-+(envelope)
  WITH DISTINCT envelope
  RETURN envelope.object_id
} AS ids

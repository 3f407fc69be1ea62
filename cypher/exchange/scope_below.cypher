// The envelopes $ids of $tenant and their descendants.
UNWIND $ids AS id
MATCH (root:Envelope {tenant: $tenant, object_id: id})
MATCH (root)<-[:WAS_DERIVED_FROM*0..]-(envelope)
WITH DISTINCT envelope
RETURN collect(envelope.object_id) AS ids

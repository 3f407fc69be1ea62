// Those of $ids that are envelopes of $tenant.
UNWIND $ids AS id
MATCH (:Envelope {tenant: $tenant, object_id: id})
RETURN collect(id) AS ids

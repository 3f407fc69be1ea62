// Those of the locations $hashes at which a hold of $tenant covers an uncleared copy.
UNWIND $hashes AS hash
MATCH (:Location {locator_hash: hash})<-[:AT]-(copy:Copy)-[:COPY_OF]->(envelope) WHERE copy.cleared_at IS NULL
WITH collect([hash, envelope]) AS found, collect(envelope) AS envelopes
{{sweeps/holds/_held}}
RETURN [pair IN found WHERE pair[1] IN held | pair[0]] AS hashes

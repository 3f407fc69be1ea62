// Clauses: binds each uncleared `copy` of `member`, and its `sink` as policy $policy_version has it,
// or else as it was.
MATCH (member)<-[:COPY_OF]-(copy:Copy)-[:KEPT_IN]->(former:Sink) WHERE copy.cleared_at IS NULL
OPTIONAL MATCH (current:Sink {policy_version: $policy_version, name: copy.sink})
WITH *, coalesce(current, former) AS sink

// Keeps policy $version with its $sinks, and makes it the one in force.
MATCH (store:Store {name: 'provstore'})
SET store.policy_version = $version
MERGE (policy:Policy {version: $version})
  ON CREATE SET policy.document = $document, policy.first_used_at = datetime()
FOREACH (fields IN $sinks |
  MERGE (sink:Sink {policy_version: $version, name: fields.name})
    ON CREATE SET sink += fields
  MERGE (policy)-[:DEFINES]->(sink))

// Makes each of $rows the current version of its key in $tenant, unless the key has one already.
UNWIND $rows AS row
CALL (row) {
  MERGE (source:Source {tenant: $tenant, key_hash: row.key_hash})
  SET source._lock = true REMOVE source._lock
  WITH source WHERE NOT EXISTS { (source)-[:CURRENT]->() }
  MATCH (envelope:Envelope {tenant: $tenant, object_id: row.object_id})
  CREATE (source)-[:CURRENT]->(envelope)
  SET source.version_hash = row.version_hash
}

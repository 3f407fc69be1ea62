// What $tenant already knows of the activities $ids: each link's kind and its two ends.
UNWIND $ids AS id
MATCH (step:Activity {tenant: $tenant, activity_id: id})
UNWIND [(step)-[:USED]->(input) | ['used', id, input.object_id]]
  + [(step)<-[:WAS_GENERATED_BY]-(output) | ['wasGeneratedBy', output.object_id, id]]
  + [(step)-[:WAS_INFORMED_BY]->(other) | ['wasInformedBy', id, other.activity_id]]
  + [(step)<-[:WAS_INFORMED_BY]-(other) | ['wasInformedBy', other.activity_id, id]] AS link
RETURN collect(link) AS links

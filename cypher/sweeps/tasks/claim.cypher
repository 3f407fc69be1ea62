// Leases up to $limit due copies of $tenant in $sink for $lease_seconds, under $lease_id.
//
// A due copy that cannot be deleted now is put off: one that is held or shares its locator with a
// held copy, or one whose locator is being written. A recheck is dropped if the locator has a newer
// owner, or an owner over whom this copy was never written. Gives how many copies were looked at,
// and for each task its id, its locator, its policy's version, the places where it was seen, and
// whether the sink has since moved to a store in which the locator is another copy's.
{{sweeps/tasks/_lock_sink}}
// A worker that never reported may have deleted what it said that it had found.
CALL () {
  MATCH (lease:Lease {tenant: $tenant, sink: $sink}) WHERE lease.ends_at <= datetime()
  CALL (lease) {
    UNWIND range(0, size(lease.shown_ids) - 1) AS at
    MATCH (copy:Copy {tenant: $tenant, copy_id: lease.shown_ids[at]}) WHERE copy.lease_id = lease.lease_id
    WITH copy, lease.shown_places[at] AS key
    {{sweeps/sightings/_see}}
    SET copy.was_found = true
  }
  DELETE lease
}
CALL () {
  MATCH (copy:Copy {sink: $sink})
  USING INDEX copy:Copy(sink, due_at)
  WHERE copy.due_at <= datetime() AND copy.tenant = $tenant
  WITH copy LIMIT $limit
  MATCH (copy)-[:AT]->(location)
  // By locator, so that many copies in one file cost no more than as many files.
  WITH location, collect(copy) AS due ORDER BY location.locator_hash
  CALL (location) {
    SET location._lock = true REMOVE location._lock
    RETURN [(location)<-[:AT]-(other) WHERE other.cleared_at IS NULL
      AND (other.tenant = $tenant OR other.place IS NOT NULL) | other] AS there
  }
  WITH collect([due, there]) AS locators
  CALL (locators) {
    WITH * WHERE EXISTS { (:Hold {tenant: $tenant, active: true}) }
    UNWIND locators AS locator UNWIND locator[0] + locator[1] AS copy
    MATCH (copy)-[:COPY_OF]->(envelope)
    RETURN collect(DISTINCT envelope) AS envelopes
  }
  {{sweeps/holds/_held}}
  UNWIND locators AS locator
  WITH held, locator[0] AS due, locator[1] AS there
  CALL (held, due, there) {
    WITH *, held <> [] AND any(other IN there + due
        WHERE any(envelope IN [(other)-[:COPY_OF]->(envelope) | envelope] WHERE envelope IN held)) AS is_held,
      head([other IN there WHERE other.confirmed_at IS NULL AND other.lease_until > datetime()
        AND other.reported_deleted IS NULL | other.lease_until]) AS write_ends,
      any(other IN there + due WHERE other.place <> due[0].place) AS has_moved
    UNWIND due AS copy
    SET copy._lock = true REMOVE copy._lock
    WITH * WHERE copy.due_at <= datetime()
    SET copy += CASE
      WHEN copy.cleared_at IS NOT NULL AND any(other IN there
          WHERE other.confirmed_at IS NOT NULL AND coalesce(other.place = copy.place, true)
            AND (other.registered_at > copy.registered_at
              OR (copy.confirmed_at IS NULL AND copy.statement = 'deleted by the application')))
        THEN {due_at: null, lease_id: null, recheck_asked_at: null}
      WHEN is_held THEN {{sweeps/holds/_withheld}}
      WHEN write_ends IS NOT NULL THEN {due_at: write_ends, lease_id: null}
      ELSE {
        state: CASE copy.state WHEN 'held' THEN 'pending' ELSE copy.state END,
        due_at: datetime() + duration({seconds: $lease_seconds}), lease_id: $lease_id
      } END
    RETURN collect(CASE WHEN copy.lease_id = $lease_id THEN {{sweeps/tasks/_task}} + [
      coalesce(has_moved AND any(other IN there
        WHERE other.place <> copy.place AND other.registered_at > copy.registered_at), false)
    ] END) AS leased
  }
  RETURN collect(leased) AS by_locator, sum(size(due)) AS looked_at
}
WITH looked_at, COLLECT { UNWIND by_locator AS leased UNWIND leased AS task RETURN task } AS tasks
FOREACH (_ IN CASE WHEN tasks <> [] THEN [1] END |
  CREATE (:Lease {
    lease_id: $lease_id, tenant: $tenant, sink: $sink, unreported: size(tasks),
    ends_at: datetime() + duration({seconds: $lease_seconds}), shown_ids: [], shown_places: [], takes: []
  }))
RETURN tasks, looked_at

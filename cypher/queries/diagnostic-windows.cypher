// Which diagnostic windows were opened, by whom, and who wrote and read under them?
//
// A reading can come after its window has ended, for as long as the copy lives.
MATCH (window:Window {tenant: $tenant}) WHERE window.window_id IS NOT NULL
CALL (window) {
  MATCH (disclosure:Disclosure {tenant: $tenant, sink: window.sink})
  WHERE disclosure.decided_at >= window.opened_at AND disclosure.window_id = window.window_id
  MATCH (disclosure)-[decided:DECIDED]->() WHERE decided.copy_id IS NOT NULL
  WITH disclosure, decided, disclosure:DiagnosticReading AS is_reading
  RETURN count(CASE WHEN NOT is_reading THEN 1 END) AS copies,
    count(CASE WHEN is_reading AND decided.released THEN 1 END) AS readings,
    count(CASE WHEN is_reading AND NOT decided.released THEN 1 END) AS refused_readings,
    collect(DISTINCT CASE WHEN is_reading THEN disclosure.requested_by END) AS readers
}
RETURN window.window_id AS window_id, window.sink AS sink, window.incident AS incident,
  window.approver AS approver, window.opened_at AS opened_at, window.ends_at AS ends_at,
  window.ends_at > datetime() AS open, copies, readings, refused_readings, readers
ORDER BY opened_at DESC

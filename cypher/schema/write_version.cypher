// Notes that migration $version is applied. The first server to get here fixes $key_check.
MERGE (store:Store {name: 'provstore'})
  ON CREATE SET store.key_check = $key_check, store.format_version = 0
SET store.format_version =
  CASE WHEN store.format_version > $version THEN store.format_version ELSE $version END

// The stored format version and key check; no row in an empty database.
MATCH (store:Store {name: 'provstore'})
RETURN store.format_version AS format_version, store.key_check AS key_check

// Notes for good that a commit trigger has guarded this store.
MATCH (store:Store {name: 'provstore'}) WHERE store.had_trigger IS NULL
SET store.had_trigger = true

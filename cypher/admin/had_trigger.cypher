// A row if a commit trigger has ever guarded this store.
MATCH (store:Store {name: 'provstore', had_trigger: true})
RETURN store.name AS name

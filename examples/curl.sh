#!/bin/sh
# A letter, its summary, a decision and an erasure, over plain HTTP.
#
#   provstore serve --policy examples/policy.toml
#   PROVSTORE_URL=... PROVSTORE_TOKEN=$(provstore token create me --role admin) sh examples/curl.sh
set -eu

api() {
    path=$1
    shift
    curl --silent --show-error --fail-with-body "$PROVSTORE_URL/v1/$path" \
        --header "Authorization: Bearer $PROVSTORE_TOKEN" --header "Content-Type: application/json" "$@"
    echo
}

# An erased id or subject stays erased, so each run takes new ones.
run=$(date +%s)-$$

api envelopes --data '{
  "object_id": "letter-'"$run"'", "subject_ids": ["customer-'"$run"'"], "sensitivity": "PERSONAL",
  "purposes": ["support"], "allowed_sinks": ["judge"], "retention_days": 90
}'

# It asks to be PUBLIC, and the reply lists that under "clamped".
api envelopes --data '{
  "object_id": "summary-'"$run"'", "parent_ids": ["letter-'"$run"'"], "transform": "summarise",
  "sensitivity": "PUBLIC"
}'

may_the_judge_see_it() {
    api decisions --data '{
      "object_ids": ["summary-'"$run"'"], "sink": "judge", "purpose": "support",
      "subject_ids": ["customer-'"$run"'"]
    }'
}

may_the_judge_see_it
api "envelopes/letter-$run/descendants"
api sweeps --data '{"kind": "erase", "subject_ids": ["customer-'"$run"'"]}'
may_the_judge_see_it

#!/bin/sh
# A letter, its summary, a decision and an erasure, over plain HTTP.
#
# It needs a server. In any folder, and in another terminal:
#
#   provstore init && provstore serve --policy policy.toml
set -eu

url=${PROVSTORE_URL:-http://127.0.0.1:8700}
token=${PROVSTORE_TOKEN:-$(provstore token create curl-example --role writer --role privacy)}

api() {
    path=$1
    shift
    curl --silent --show-error --fail-with-body "$url/v1/$path" \
        --header "Authorization: Bearer $token" --header "Content-Type: application/json" "$@"
    echo
}

# An erased id or subject stays erased, so each run takes new ones.
run=$(date +%s)-$$

api envelopes --data '{
  "object_id": "letter-'"$run"'", "subject_ids": ["customer-'"$run"'"], "sensitivity": "PERSONAL",
  "purposes": ["complaint-investigation"], "allowed_sinks": ["judge"], "retention_days": 90
}'

# It asks to be PUBLIC, and the reply lists that under "clamped".
api envelopes --data '{
  "object_id": "summary-'"$run"'", "parent_ids": ["letter-'"$run"'"], "transform": "summarise",
  "sensitivity": "PUBLIC"
}'

may_the_judge_see_it() {
    api decisions --data '{
      "object_ids": ["summary-'"$run"'"], "sink": "judge", "purpose": "complaint-investigation",
      "subject_ids": ["customer-'"$run"'"]
    }'
}

may_the_judge_see_it
api "envelopes/letter-$run/descendants"
api sweeps --data '{"kind": "erase", "subject_ids": ["customer-'"$run"'"]}'
may_the_judge_see_it

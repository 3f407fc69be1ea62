# provstore on the official Neo4j image; docs/deployment.md has the steps.
name: provstore

services:
  provstore:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      PROVSTORE_NEO4J_URI: bolt://neo4j:7687
      PROVSTORE_NEO4J_PASSWORD: ${PROVSTORE_NEO4J_PASSWORD:?choose a password for Neo4j}
      PROVSTORE_POLICY: /etc/provstore/policy.toml
    ports:
      - 127.0.0.1:${PROVSTORE_PORT:-8700}:8700
    volumes:
      - provstore:/data
      - type: bind
        source: ${PROVSTORE_POLICY:-/dev/null} # an empty policy has no sinks
        target: /etc/provstore/policy.toml
        read_only: true
        bind:
          create_host_path: false

  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    stop_grace_period: 60s
    # The image's own entry point, after working out one transaction's limit: half the heap.
    entrypoint: [tini, -g, --, bash, -ec]
    command:
      - |
        heap=$$(numfmt --from=iec "$${NEO4J_server_memory_heap_max__size^^}")
        export NEO4J_db_memory_transaction_max=$$((heap / 2 ** 21))m
        exec /startup/docker-entrypoint.sh neo4j
    # The image turns every other NEO4J_* variable into a setting: "." is "_" and "_" is "__".
    environment:
      NEO4J_AUTH: neo4j/${PROVSTORE_NEO4J_PASSWORD:?choose a password for Neo4j}
      NEO4J_PLUGINS: '["apoc"]'
      NEO4J_apoc_trigger_enabled: "true"
      NEO4J_apoc_trigger_refresh: "1000"
      NEO4J_dbms_security_procedures_unrestricted: apoc.trigger.*
      NEO4J_dbms_security_procedures_allowlist: apoc.trigger.*,apoc.util.validate,apoc.util.validatePredicate
      NEO4J_server_http_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_internal_cypher_use__parameter__size: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_server_memory_heap_max__size: ${PROVSTORE_NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${PROVSTORE_NEO4J_PAGE_CACHE:-1g}
    healthcheck:
      # After a full disk the database stays broken, and Docker restarts only a container that ends.
      # Neo4j is killed, because an orderly stop would then damage its transaction log.
      test: |
        export NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#*/}"
        answer=$$(cypher-shell "RETURN 1" 2>&1) && exit 0
        case $$answer in *"needs to be restarted"*) kill -KILL $$(cat /proc/1/task/1/children) ;; esac
        exit 1
      interval: 30s
      timeout: 20s
      start_period: 3m
      start_interval: 3s
    ports:
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data

volumes:
  provstore: # the secret key, admin.token and the sweep journal
  neo4j:

// The tenants in which something is past its time, and the jobs that this calls for.
CALL () {
  {{sweeps/upkeep/_expired_envelopes}}
  RETURN DISTINCT envelope.tenant AS tenant, 'erase' AS job
UNION
  {{sweeps/upkeep/_expired_copies}}
  RETURN DISTINCT copy.tenant AS tenant,
    CASE WHEN {{sweeps/upkeep/_only_reports}} THEN 'report_expired' ELSE 'erase' END AS job
UNION
  MATCH (copy:Copy) WHERE copy.locator_until <= datetime()
  RETURN DISTINCT copy.tenant AS tenant, 'forget_locators' AS job
UNION
  MATCH (tombstone:Envelope) WHERE tombstone.unlink_at <= datetime()
  RETURN DISTINCT tombstone.tenant AS tenant, 'unlink_subjects' AS job
}
RETURN tenant, job ORDER BY tenant, job

"""A Neo4j that is out of space, or started without its trigger."""

import sys

import httpx
import psutil
import pytest

from provstore.errors import SetupError, Unavailable
from provstore.launch.local import local
from tests.integration.installation import PUBLIC, eventually

pytestmark = pytest.mark.long_only


@pytest.mark.skipif(sys.platform != "linux", reason="the limit needs prlimit")
def test_after_a_failed_write_to_disk_the_store_comes_back_by_itself(installation):
    client = installation.client(retries=0)
    kept = client.admit(**PUBLIC)
    (jvm,) = installation.jvms
    jvm.rlimit(psutil.RLIMIT_FSIZE, (1, 1))
    with pytest.raises(Unavailable):
        client.admit(**PUBLIC)
    eventually(lambda: "needs a restart: File too large" in installation.log.read_text())
    eventually(lambda: installation.jvms not in ([], [jvm]) and installation.is_healthy())
    assert client.derive(kept, "step").parent_ids == [kept.object_id]
    assert client.audit().breaches == []


@pytest.mark.trigger
def test_a_store_that_had_the_trigger_starts_without_it_only_when_told(tmp_path):
    local(data_dir=tmp_path).close()
    no_triggers = {"neo4j_config": "dbms.security.procedures.allowlist=apoc.util.validate"}
    with pytest.raises(SetupError, match="PROVSTORE_WITHOUT_TRIGGER"):
        local(data_dir=tmp_path, **no_triggers)
    with local(data_dir=tmp_path, without_trigger=True, **no_triggers) as store:
        assert not store.health().trigger


@pytest.mark.trigger
def test_nothing_is_written_while_neo4j_is_back_without_its_trigger(installation):
    conf = installation.data_dir / "neo4j/conf/apoc.conf"
    with_triggers = conf.read_text()
    conf.write_text("apoc.trigger.enabled=false")
    installation.jvms[0].kill()
    eventually(lambda: "now runs none" in httpx.get(f"{installation.url}/healthz", timeout=60).text)
    with pytest.raises(Unavailable, match="now runs none"):
        installation.client(retries=0).admit(**PUBLIC)
    conf.write_text(with_triggers)
    installation.jvms[0].kill()
    eventually(installation.is_healthy)

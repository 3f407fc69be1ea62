import tarfile

import pytest

from provstore.errors import SetupError
from provstore.launch import archives


def test_a_linked_database_folder_is_saved_and_not_its_link(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk" / "nodes").write_text("stored")
    (tmp_path / "data").symlink_to(tmp_path / "disk")
    archives.pack({"neo4j/data": tmp_path / "data"}, tmp_path / "archive")
    archives.unpack(tmp_path / "archive", tmp_path / "out", required=["neo4j/data"])
    assert (tmp_path / "out/neo4j/data/nodes").read_text() == "stored"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../beside", tarfile.REGTYPE),
        ("{}/beside", tarfile.REGTYPE),
        ("link", tarfile.SYMTYPE),
        ("link", tarfile.LNKTYPE),
    ],
)
def test_only_plain_files_within_the_folder_are_unpacked(tmp_path, name, kind):
    member = tarfile.TarInfo(name.format(tmp_path))
    member.type, member.linkname = kind, str(tmp_path / "archive")
    with tarfile.open(tmp_path / "archive", "w:gz") as tar:
        tar.addfile(member)
    with pytest.raises(SetupError, match="is not a plain file"):
        archives.unpack(tmp_path / "archive", tmp_path / "out", required=[])
    assert [path.name for path in tmp_path.iterdir()] == ["archive"]

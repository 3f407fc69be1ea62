"""The public PROV files, and what an independent reader counted in each."""

import csv
import json

import jsonschema
from lxml import etree

# Files of which upstream says that they hold the same document.
SAME_DOCUMENT = [
    "cwlprov/primary.cwlprov.*",
    "cwlprov/passthrough.cwlprov.*",
    "nidm/example001_spm_results.*",
    "southampton/pc1.*",
    "southampton/primer.*",
    "southampton/bundle2.*",
    "southampton/simple-bundle.*",
    "southampton/invalidation5.*",
    "southampton/scruffy-generation2-M.*",
    "weaver/job_prov.*",
]


def counted_files(public_data, *, cyclic=False):
    with (public_data / "prov/expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    chosen = [row for row in rows if (row["dependency_cycle"] == "yes") == cyclic]
    assert chosen
    return [(public_data / "prov" / row["file"], row) for row in chosen]


class OfficialSchemas:
    def __init__(self, public_data):
        folder = public_data / "prov/_schemas"
        schema = json.loads((folder / "prov-json.schema.json").read_bytes())
        self._json = jsonschema.Draft4Validator(schema)
        self._xml = etree.XMLSchema(etree.parse(folder / "prov.xsd"))

    def check_json(self, document):
        self._json.validate(json.loads(document))

    def check_xml(self, document):
        self._xml.assertValid(etree.fromstring(document))

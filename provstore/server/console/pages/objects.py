"""An object's page: its labels, why it has them, and its lineage drawn."""

from xml.etree import ElementTree

from fastapi import Response
from markupsafe import Markup

from provstore.model.queries import USUAL_ROWS
from provstore.server.console.markup import address
from provstore.server.console.routing import page
from provstore.server.console.visit import Visit, download
from provstore.server.service.browsing import details, objects
from provstore.server.service.envelopes import lineage, pictures


@page("/object", *lineage.READERS)
async def object_page(visit: Visit) -> Response:
    this = (*visit.asking, object_id := visit.exactly("id"))
    explanation, svg = await pictures.draw(*this, lambda id_: address("/object", id=id_))
    return await visit.page(
        "object",
        envelope=next(each for each in explanation.envelopes if each.object_id == object_id),
        explanation=explanation,
        checks=explanation.model_dump(mode="json", include={"verifications", "declassifications"}),
        picture=Markup(svg),
        places=ElementTree.fromstring(svg).attrib,
        inputs=await objects.made_from(*this, visit.rows_for("inputs", USUAL_ROWS)),
        outputs=await objects.used_for(*this, visit.rows_for("outputs", USUAL_ROWS)),
        **await details.of_object(*this),
    )


@page("/object/picture", *lineage.READERS)
async def picture_file(visit: Visit) -> Response:
    _, svg = await pictures.draw(*visit.asking, visit.exactly("id"))
    return download(Response(svg, media_type="image/svg+xml"), "lineage.svg")

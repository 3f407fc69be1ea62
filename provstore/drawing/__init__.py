"""An explanation in, SVG out."""

from collections.abc import Callable

import jinja2

from provstore.drawing import cards, colours, layout, scene
from provstore.drawing.scene import Surroundings
from provstore.model.lineage import Explanation

__all__ = ["Surroundings", "svg"]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters |= {"fitted": cards.fitted, "printable": cards.printable}
_TEMPLATES.globals |= {
    "W": layout.WIDTH,
    "H": layout.HEIGHT,
    "colours": colours.COLOURS,
    "grey": colours.GREY,
    "chip_width": lambda word: 7 * len(word) + 10,
}


def svg(
    explanation: Explanation,
    around: Surroundings | None = None,
    *,
    link: Callable[[str], str] | None = None,
) -> str:
    """Draw an object's lineage, sources at the top. `link` gives the address of an object's page.

    However large the lineage, the picture stays small: what is left out is folded and counted.
    """
    around = around or Surroundings()
    shown = scene.compose(explanation, around)
    drawn = [cards.card(box, around) for box in shown.boxes]
    return _TEMPLATES.get_template("picture.svg.j2").render(
        object_id=explanation.object_id,
        cards=drawn,
        titles=cards.titles([card.leads_to for card in drawn if card.chips], 27),
        layout=layout.arrange(len(shown.boxes), shown.arrows),
        link=link,
    )

"""HTML pages from the templates beside this file. Whatever is put into one stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ghostgames_env.render.scene import FONT, HEIGHT, WIDTH
from ghostgames_experiments.reporting.labels import stated_options

_TEMPLATES = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["options"] = stated_options
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render_page(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values, FONT=FONT, HEIGHT=HEIGHT, WIDTH=WIDTH)

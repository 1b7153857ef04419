"""Renders self-contained pages, in which every value is escaped."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from predictor.files import replacing
from predictor.reports.checked import chance, percent

TEMPLATES = Environment(
    loader=PackageLoader("predictor.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"chance": chance, "percent": percent}


def write_page(path: Path, template: str, **values: object) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(TEMPLATES.get_template(template).generate(values))

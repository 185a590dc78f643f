"""Web pages, from the templates beside this file. They escape all that is put into them."""

from functools import cache
from typing import TYPE_CHECKING
from zlib import crc32

if TYPE_CHECKING:
    from jinja2 import Template


@cache
def template(name: str) -> "Template":
    """One of the web pages in `templates`."""
    import jinja2  # Here, to keep it out of every command's start-up.

    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["hue"] = lambda label: crc32(page_bytes(label)) % 360
    return environment.get_template(name)


def render_macro(name: str, *arguments: object) -> str:
    """A part of a page that is written as its text arrives."""
    return str(getattr(template("macros.html").module, name)(*arguments))


def page_bytes(text: str) -> bytes:
    """Text from JSON can hold half of a surrogate pair, which UTF-8 cannot. In JSON, its escape is valid again."""
    return text.encode("utf-8", "backslashreplace")

"""A Sphinx extension that adds to the pages what plain Markdown cannot hold.

The README's tables of pages become the site's navigation. On the pages of the API reference, a
paragraph that starts with a link to a header, or with a Python name, is followed by its contents.
"""

import functools
import inspect
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import warpdice
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.inspect import stringify_signature

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include/warpdice"
# These are shown with the header that includes them.
GENERATED = {
    "distributions.hpp": "generated/*.hpp",
    "kernel/samplers.hpp": "kernel/generated/*.hpp",
}
# What our classes inherit from these is left out.
FOREIGN_BASES = "BaseException, BitGenerator, int, tuple"
HEADER_LINK = re.compile(r"^\[.*?\]\(\.\./\.\./include/warpdice/(.*?\.h(?:pp)?)\)", re.M)
PYTHON_NAME = re.compile(r"^`(warpdice\.[\w.]+)`", re.M)


def navigation(readme: str) -> Iterator[str]:
    for part in readme.split("\n## Manual\n")[1].split("\n### ")[1:]:
        pages = re.findall(r"^\| \[(.*?)\]\((.*?)\.md\)", part, re.M)
        entries = "\n".join(f"{title} <{page}>" for title, page in pages)
        yield f"```{{toctree}}\n:hidden:\n:caption: {part.splitlines()[0]}\n\n{entries}\n```"


def directives(paragraph: str) -> Iterator[str]:
    if link := HEADER_LINK.match(paragraph):
        generated = sorted(HEADERS.glob(GENERATED[link[1]])) if link[1] in GENERATED else []
        for header in (HEADERS / link[1], *generated):
            yield f".. doxygenfile:: {header.relative_to(HEADERS.parent)}"
    elif name := PYTHON_NAME.match(paragraph):
        thing = getattr(warpdice, name[1].split(".")[1], None)
        if isinstance(thing, type):
            yield f".. autoclass:: {name[1]}\n   :inherited-members: {FOREIGN_BASES}"
        elif callable(thing):
            yield f".. autofunction:: {name[1]}"
        else:
            yield f".. automodule:: {name[1]}\n   :imported-members:"


def extend_page(_: Sphinx, name: str, source: list[str]) -> None:
    if name == "README":
        source[0] = "\n\n".join([source[0], *navigation(source[0])])
    elif re.fullmatch(r"docs/reference/(c|cpp.*|python.*)", name):
        source[0] = "\n\n".join(
            paragraph + "".join(f"\n\n```{{eval-rst}}\n{one}\n```" for one in directives(paragraph))
            for paragraph in source[0].split("\n\n")
        )


def outermost_declarations(node: nodes.Element) -> Iterator[addnodes.desc]:
    for child in node.children:
        if isinstance(child, addnodes.desc):
            yield child
        elif isinstance(child, nodes.Element):
            yield from outermost_declarations(child)


def qualify(declaration: addnodes.desc, namespace: str) -> None:
    # The lines of a template's parameters come first.
    line = declaration[0][-1]
    name = next(line.findall(addnodes.desc_name))
    name.parent.insert(name.parent.index(name), addnodes.desc_addname(text=f"{namespace}::"))


def unwrap_namespaces(_: Sphinx, page: nodes.document) -> None:
    """Each header's declarations would otherwise stand indented under its namespaces."""
    for entry in reversed(list(page.findall(addnodes.desc))):
        kind, _space, namespace = entry[0].astext().partition(" ")
        if kind == "namespace":
            if namespace != "warpdice":
                for declaration in outermost_declarations(entry[-1]):
                    qualify(declaration, namespace)
            entry.parent.replace(entry, entry[-1].children)


def check_that_nothing_is_left_out() -> None:
    pages = "".join(page.read_text() for page in (ROOT / "docs/reference").glob("*.md"))
    public = {
        str(header.relative_to(HEADERS))
        for header in HEADERS.rglob("*.h*")
        if not {"detail", "generated"} & set(header.parts)
    }
    public |= {f"warpdice.{name}" for name in warpdice.__all__}
    for name in sorted(public - {*HEADER_LINK.findall(pages), *PYTHON_NAME.findall(pages)}):
        logging.getLogger(__name__).warning("the API reference lacks %s", name)


def index_files_by_path(xml: Path) -> None:
    """Breathe looks a file up by its name in the index, and some headers share a name."""
    index = ElementTree.parse(xml / "index.xml")
    for compound in index.iterfind("compound[@kind='file']"):
        details = ElementTree.parse(xml / f"{compound.attrib['refid']}.xml")
        (name,), (location,) = compound.findall("name"), details.findall("compounddef/location")
        name.text = location.attrib["file"]
    index.write(xml / "index.xml")


def drop_private_members(xml: Path) -> None:
    """Doxygen's XML always has them, and Breathe shows them for a whole file."""
    for file in [*xml.glob("class*.xml"), *xml.glob("struct*.xml")]:
        tree = ElementTree.parse(file)
        for compound in tree.iterfind("compounddef"):
            for part in list(compound):
                if part.get("kind", "").startswith(("private", "protected", "friend")):
                    compound.remove(part)
        tree.write(file)


def signature_of_init(
    _: Sphinx, kind: str, __: str, thing: type, *___: object
) -> tuple[str, None] | None:
    """Sphinx would show that of `Generator.__new__`, which takes anything."""
    if kind != "class" or thing is not warpdice.Generator:
        return None
    signature = inspect.signature(functools.partial(warpdice.Generator.__init__, None))
    return stringify_signature(signature, show_annotation=False), None


def prepare(app: Sphinx) -> None:
    check_that_nothing_is_left_out()
    xml = Path(app.doctreedir) / "xml"
    xml.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"WARPDICE_XML": str(xml)}
    subprocess.run(["doxygen", "docs/site/Doxyfile"], cwd=ROOT, env=environment, check=True)
    index_files_by_path(xml)
    drop_private_members(xml)
    app.config.breathe_projects = {"warpdice": str(xml)}
    (app.outdir / "index.html").write_text('<meta http-equiv="refresh" content="0; README.html">')


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", prepare)
    app.connect("source-read", extend_page)
    app.connect("autodoc-process-signature", signature_of_init)
    app.connect("doctree-read", unwrap_namespaces, priority=100)
    return {"parallel_read_safe": True}

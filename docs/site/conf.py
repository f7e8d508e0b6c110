"""Sphinx's settings. scripts/manual builds the site, from the repository's root."""

import sys
from pathlib import Path

import warpdice

sys.path.insert(0, str(Path(__file__).parent))

project = "warpdice"
release = warpdice.__version__
root_doc = "README"
include_patterns = ["*.md", "docs/**"]
exclude_patterns = ["build*", ".*", "dist"]
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "site_pages"]

myst_heading_anchors = 4
highlight_language = "text"

autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
autodoc_mock_imports = ["executorch"]
autoclass_content = "both"
default_role = "code"
maximum_signature_line_length = 110

breathe_default_project = "warpdice"
breathe_domain_by_extension = {"h": "c", "hpp": "cpp"}
breathe_show_include = False
# Every header opens its namespace again.
suppress_warnings = ["duplicate_declaration.cpp"]

html_theme = "furo"
html_title = f"warpdice {release}"
html_static_path = ["wide.css"]
html_css_files = ["wide.css"]
html_show_copyright = False
html_copy_source = False
html_domain_indices = False
toc_object_entries_show_parents = "hide"

"""The manual as a site. Build it with `sphinx-build -W docs build/site`."""

import re

import tallyrule

project = html_title = "tallyrule"
release = tallyrule.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "cyclopts.ext.sphinx"]

html_theme = "furo"
html_static_path, html_css_files = ["static"], ["manual.css"]
html_show_copyright = html_show_sphinx = html_copy_source = False
myst_heading_anchors = 4  # the same anchors as on a git host
smartquotes = False  # which would turn --flag into a dash
highlight_language = "none"

default_role = "code"  # docstrings put code between single backticks
autodoc_typehints = "none"
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"


def as_definition_lists(app, what, name, obj, options, lines):
    """Docstrings are written for `help`: underlined headings, and `name : meaning` entries."""
    text = "\n".join(lines)
    text = re.sub(r"^(.+)\n-{3,}$", r".. rubric:: \1\n", text, flags=re.M)
    text = re.sub(r"^(\w[\w, ]*) :\s+", r"`\1`\n    ", text, flags=re.M)
    text = text.replace('`help("tallyrule.estimators")`', ":mod:`tallyrule.estimators`")
    lines[:] = text.split("\n")


def setup(app):
    app.connect("autodoc-process-docstring", as_definition_lists)

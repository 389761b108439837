"""MkDocs hooks that let the pages link to the rest of the repository, as they can within it."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
_OUTSIDE = re.compile(r"(?<=\]\()\.\./([^)#]+)")


def on_files(files: Files, config: Any) -> Files:
    """The README becomes the home page, and each file that a page links to joins the site."""
    readme = re.sub(r"\]\((?!http|#)", "](../", (ROOT / "README.md").read_text(encoding="utf-8"))
    files.append(File.generated(config, "index.md", content=readme.replace("](../docs/", "](")))
    pages = files.documentation_pages()
    for name in {name for page in pages for name in _OUTSIDE.findall(page.content_string)}:
        text = (ROOT / name).read_text(encoding="utf-8")
        if name.endswith(".md"):
            text = text.replace("](docs/", "](/")
        elif not name.endswith(".ipynb"):
            text = f"# {name}\n\n````{Path(name).suffix[1:]}\n{text}````\n"
        files.append(File.generated(config, _place(name), content=text))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    return _OUTSIDE.sub(lambda link: _place(link[1]), markdown)


def _place(name: str) -> str:
    """A notebook is offered as it is, and anything else is shown as a page."""
    return f"repository/{name.removesuffix('.md')}{'' if name.endswith('.ipynb') else '.md'}"

"""What MkDocs needs besides docs/: a fresh reference, the README as home, and the examples.

Pages link to each other as files of the repository, so that they also work as plain Markdown.
"""

import re
import runpy
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}
_LISTINGS = "LICENSE", "CITATION.cff", "examples/*.py"
_LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#]+")


def on_pre_build(config: MkDocsConfig) -> None:
    text = runpy.run_path(str(ROOT / "docs" / "site" / "reference.py"))["reference"]()
    page = ROOT / "docs" / "reference.md"
    if not page.exists() or page.read_text("utf-8") != text:  # or `serve` would rebuild for ever
        page.write_text(text, "utf-8")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, name in _PAGES.items():
        files.append(File.generated(config, name, content=(ROOT / source).read_text("utf-8")))
    for path in (path for pattern in _LISTINGS for path in sorted(ROOT.glob(pattern))):
        name = path.relative_to(ROOT).as_posix()
        language = "python" if path.suffix == ".py" else ""
        text = f"# {name}\n\n```{language}\n{path.read_text('utf-8')}```\n"
        files.append(File.generated(config, f"{name}.md", content=text))
    return files


def on_page_markdown(markdown: str, **context: object) -> str:
    return _LINK.sub(lambda link: _on_site(link[0]), markdown)


def _on_site(target: str) -> str:
    """The site is flat: docs/ and the repository's top are one folder."""
    name = target.removeprefix("../").removeprefix("docs/")
    listed = any(Path(name).match(pattern) for pattern in _LISTINGS)
    return f"{name}.md" if listed else _PAGES.get(name, name)

site_name: Sightword
strict: true
use_directory_urls: false
hooks: [docs/site/hooks.py]
watch: [README.md, src]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: |
  /examples/
  /LICENSE.md
  /CITATION.cff.md
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another site
  navigation_depth: 2
extra_css: [site/style.css]
markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}
  - toc: {permalink: true}
nav:
  - Sightword: index.md
  - installing.md
  - Tasks:
      - teaching.md
      - teaching-from-video.md
      - picking.md
      - counting.md
      - shelf.md
      - screen.md
      - robots.md
      - hmax-features.md
  - Look up:
      - reference.md
      - video-and-batches.md
      - studio.md
      - formats.md
      - hmax.md
  - Background:
      - how-it-works.md
      - benchmarks.md
      - paper-preset.md
      - papers.md
      - feature-types.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md

# `make docs` builds the manual into site/. Any broken link or anchor, and any page that is
# missing from `nav`, fails the build. It fetches nothing.
site_name: ghostgames
site_description: Reinforcement learning in games of memory and bluffing
strict: true
use_directory_urls: false  # so that the pages also open straight from the disk
hooks: [docs/site_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /repository/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here:
      - index.md
      - glossary.md
  - How to:
      - training.md
      - benchmark.md
      - memory.md
      - bluffing.md
      - viewing.md
      - experiments.md
      - agents.md
      - cells.md
      - language_models.md
      - self_play.md
      - gpu.md
      - datasets.md
      - extending.md
  - Results:
      - results.md
      - leaderboards.md
  - Reference:
      - spooky_stairs.md
      - Casper: casper.md
      - The shell game: shell_game.md
      - interfaces.md
      - recurrent_ppo.md
      - openspiel.md
      - Other libraries: ecosystem.md
      - formats.md
      - commands.md
      - api.md
      - architecture.md

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    primary: deep purple
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search:
      separator: '[\s\-_.,:=()]+'  # so that "memory" finds study_memory
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, experiments]
          options:
            extensions: ["docs/site_hooks.py:PlainDocstrings"]
            filters: public
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true

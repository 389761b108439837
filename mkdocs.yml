site_name: euchre-env
strict: true
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: /repository/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
  links:
    absolute_links: relative_to_docs

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - {name: mermaid, class: mermaid}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            merge_init_into_class: true
            show_source: false
            filters: ["!^_"]
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}

nav:
  - Home: index.md
  - Start: [tutorial.md, rules.md, glossary.md]
  - Train: [environments.md, observations.md, training.md, config.md, algorithms.md, experiments.md]
  - Measure: [agents.md, programs.md, benchmark.md, partners.md, costly.md, pretrained.md, speed.md]
  - Play: [table.md, advice.md, records.md]
  - Develop: [reference.md, architecture.md, development.md]

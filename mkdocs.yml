site_name: gensim-classvec
theme: readthedocs
nav:
  - index.md
  - contrast.md
  - classes.md
  - attributes.md
  - classifier.md
  - command.md
  - gensim.md
  - saving.md
  - speed.md
  - engine.md
  - distributed.md
  - benchmarks.md
  - code.md
  - api.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            heading_level: 3

site_name: gensim-classvec
theme: readthedocs
extra_css:
  - style.css
nav:
  - Start: index.md
  - Guide:
      - classes.md
      - few-labels.md
      - classifier.md
      - attributes.md
      - gensim.md
      - gpu.md
      - contrast.md
      - command.md
      - files.md
      - saving.md
      - distributed.md
  - Methods:
      - classes-method.md
      - attributes-method.md
      - classifier-method.md
      - contrast-method.md
      - engine.md
      - gpu-method.md
      - distributed-method.md
  - Measurements:
      - classes-measured.md
      - classifier-measured.md
      - attributes-measured.md
      - contrast-measured.md
      - speed.md
      - benchmarks.md
  - Reference:
      - api.md
      - gensim-differences.md
      - code.md
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            heading_level: 3

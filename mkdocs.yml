site_name: spacy-discsemi
site_description: Discourse analysis for spaCy
use_directory_urls: false  # so that the built site can be read as local files
exclude_docs: |
  hooks.py
  __pycache__/
hooks: [docs/hooks.py]
watch: [spacy_discsemi, CHANGELOG.md, CONTRIBUTING.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # nothing is fetched from other hosts
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            filters: ["!^_"]

nav:
  - Home: index.md
  - Guides:
      - Find relations:
          - In Python: guide/python.md
          - From the command line: guide/command-line.md
          - Rules in contracts: guide/contracts.md
          - Causes as a dataframe and a graph: guide/causes.md
          - From findings to counts: guide/counting.md
          - Other languages: guide/languages.md
          - The viewer: guide/viewer.md
          - Trees and summaries: guide/trees.md
          - Coherence: guide/coherence.md
      - Train on your own labels:
          - Tutorial: guide/tutorial.md
          - Training a finder: guide/own-labels.md
          - Labelling in the browser: guide/labelling.md
          - Labels from a language model: guide/llm-labels.md
      - Deploy and extend:
          - Chunks, LangChain and LlamaIndex: guide/chunks.md
          - A web service: guide/service.md
          - Large corpora and GPUs: guide/scale.md
          - Training a parser: guide/training.md
          - Plugins: guide/plugins.md
  - Reference:
      - Python API: reference/api.md
      - Commands: reference/cli.md
      - Annotations: reference/annotations.md
      - Components: reference/components.md
      - The finder: reference/finder.md
      - File formats: reference/formats.md
      - PDF, Word and HTML: reference/documents.md
      - Tables: reference/tables.md
      - Limits and compatibility: reference/limits.md
      - Model card: reference/models.md
  - Results:
      - Data and reproduction: results/data.md
      - The parser: results/parser.md
      - Noisy text and file formats: results/robustness.md
      - Rules and causes: results/bundled-finders.md
      - Counts and groups: results/counts.md
      - Finding your relations: results/finder.md
      - Classifying given pairs: results/pairs.md
      - Other languages: results/languages.md
      - Chunks for retrieval: results/retrieval.md
      - Coherence: results/coherence.md
      - Structural learning: results/structural.md
      - Speed and memory: results/speed.md
  - Project:
      - Design: design.md
      - Contributing: contributing.md
      - Changelog: changelog.md

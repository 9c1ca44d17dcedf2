title: Multi-label learning with missing labels
author: The mlnotes authors
copyright: "2026"

# With the flag off, a page that is missing from _toc.yml fails the build.
only_build_toc_files: false
exclude_patterns:
  - ".*"
  - "*.md"
  - "*.ipynb"
  - "*.egg-info"
  - "**.ipynb_checkpoints"
  - _build
  - assignments
  - benchmarks
  - book/results
  - booktools
  - build
  - dist
  - docs
  - mlnotes
  - notebooks
  - slides
  - tests
  - tools
  - venv

execute:
  # The cache would not notice a change to the package.
  execute_notebooks: force
  timeout: 600

bibtex_bibfiles: [book/refs.bib]

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.viewcode
    - numpydoc
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    booktools: .
  config:
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    # Copy an example's code, without its prompts and its output.
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
    html_static_path: [book/_static]
    html_css_files: [book.css, scroll-cues.css]
    # The download button gives the readers' notebooks.
    html_copy_source: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_execution_show_tb: true
    nb_merge_streams: true
    numpydoc_show_class_members: false
    # The docstrings give each type, with its shape.
    autodoc_typehints: none

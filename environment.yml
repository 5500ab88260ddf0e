# The full classroom set-up, with both parsers. From this folder: conda env create -f environment.yml
name: tree-kernels
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - anywidget
  - click
  - dask-core
  - distributed
  - ipywidgets
  - jupyterlab
  - lxml
  - matplotlib-base
  - nbval
  - numba
  - numpy
  - pandas
  - pooch
  - pytest
  - pytorch-cpu
  - scikit-learn
  - spacy
  - spacy-model-en_core_web_sm
  - stanza
  - pip:
      - .

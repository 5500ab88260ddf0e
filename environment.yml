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
  - pytorch-cpu  # so that pip pulls no CUDA build for Stanza
  - scikit-learn
  - spacy
  - spacy-model-en_core_web_sm
  - pip:
      - .[stanza,vectors]  # conda-forge's Stanza is older than 1.15

channels:
  - conda-forge
dependencies:
  - python ==3.12.15
  - numba ==0.68.0
  - numpy ==2.4.6
  - orjson ==3.12.0
  - scikit-learn ==1.9.1
  - scipy ==1.17.1

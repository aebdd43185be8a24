channels:
  - conda-forge
dependencies:
  - python ==3.12.15
  - ants ==2.6.5
  - charset-normalizer ==3.5.2
  - matplotlib-base ==3.11.2
  - nibabel ==5.4.2
  - nilearn ==0.14.1
  - numba ==0.68.0
  - numpy ==2.4.6
  - orjson ==3.12.0
  - pandas ==3.0.6
  - pydantic ==2.14.1
  - python-calamine ==0.6.1
  - python-isal ==1.8.0
  - scikit-learn ==1.9.1
  - scipy ==1.17.1

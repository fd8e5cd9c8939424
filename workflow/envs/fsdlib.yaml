# What a job needs, for `--software-deployment-method conda` in a checkout.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - annotated-types >=0.7
  - cvxpy >=1.9
  - jinja2 >=3.1
  - lazy-loader >=0.4
  - matplotlib-base >=3.9
  - netcdf4 >=1.7
  - numpy >=2.0
  - pandas >=2.2
  - pyyaml >=6.0
  - scikit-learn >=1.6
  - scipy >=1.14
  - simpleeval >=1.0
  - xarray >=2025.10

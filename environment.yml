name: fsdlib
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - annotated-types >=0.7
  - cvxpy >=1.9
  - jinja2 >=3.1
  - lazy-loader >=0.4
  - markupsafe >=2.1
  - matplotlib-base >=3.9
  - netcdf4 >=1.7
  - numpy >=2.0
  - openpyxl >=3.1
  - pandas >=2.2
  - psutil >=5.9
  - pyarrow >=16
  - pydantic >=2.9
  - pylatexenc >=2.10
  - pyyaml >=6.0
  - rich >=13.7
  - scikit-learn >=1.6
  - scipy >=1.14
  - simpleeval >=1.0
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - typer >=0.19
  - typing_extensions >=4.12
  - xarray >=2025.10
  - pip
  - pip:
      # Snakemake is not on conda-forge.
      - snakemake >=9.14.0
      - -e .

# For macOS, Windows and newer Pythons, where pip would have to compile PyBullet. In a clone:
#   conda env create -f environment.yml && conda activate verbarm
name: verbarm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pybullet>=3.25  # PyPI calls this release 3.2.5.
  - pip
  - pip:
      - .[workbench]

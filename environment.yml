# All that it takes to build warpdice without root: `conda env create -f environment.yml`, or the same with mamba.
# The CUDA back end is built if the machine has a toolkit. If it has none, add cuda-nvcc and cuda-nvrtc-dev.
name: warpdice
channels: [conda-forge, nodefaults]
dependencies:
  # nvcc refuses compilers that are newer than itself.
  - gcc=14
  - gxx=14
  - cmake>=3.25
  - ninja
  - git
  - pkg-config
  - python>=3.11
  - pip
  - numpy
  - cli11>=2.6
  - fmt
  - libboost-headers
  - nlohmann_json
  - opencl-headers
  - utfcpp
  - zstd
  # These are for the viewer's pictures.
  - epoxy
  - libpng
  - zlib

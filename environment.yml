# All that Trilume needs, without root. From the top of the checkout:
#
#   conda env create -f environment.yml
#   conda activate trilume
#   pip install .
#
# Choose the cuda-version that `nvidia-smi` shows, or a lower one from 12.4. For the CPU alone,
# leave out the three CUDA lines.
name: trilume
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.12
  - pip
  - numpy
  - gxx_linux-64=13
  - cmake
  - ninja
  - pkg-config
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-static
  - assimp
  - cli11
  - draco
  - eigen
  - fmt
  - isa-l
  - libjpeg-turbo
  - libpng
  - libtiff
  - libwebp-base
  - libzip
  - liblzf
  - meshoptimizer
  - nlohmann_json
  - openexr
  - tomlplusplus
  - yaml-cpp
  - pugixml
  - zlib

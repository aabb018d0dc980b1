# The Python package, for ./run. PYTHON names the interpreter.

# A wheel built with Python 3.12 or later works on every Python from 3.12.
find_python() {
  local candidate
  for candidate in python3 python3.12 python3.13 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[23]*/bin/python; do
    "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null || continue
    echo "$candidate"
    return
  done
  echo python3
}

# make_environment FOLDER GROUP..., with the groups of pyproject.toml.
make_environment() {
  local folder=$1 groups=() group
  shift
  for group in "$@"; do groups+=(--group "$group"); done
  if [[ ! -x $folder/bin/pip ]]; then
    echo "Making a Python environment in $folder"
    "${PYTHON:-$(find_python)}" -m venv "$folder"
  fi
  "$folder/bin/python" -m pip install -q 'pip>=25.1'
  [[ $# -eq 0 ]] || "$folder/bin/python" -m pip install -q --no-compile "${groups[@]}"
}

tools=$PWD/build/python-tools

# The terms of the libraries that the wheel will carry.
collect_notices() {
  local folder=$1 package
  mkdir -p "$folder"
  for package in libassimp5 libminizip1 \
                 libfmt-dev libpng-dev libjpeg-dev libisal-dev libdraco-dev libmeshoptimizer-dev \
                 libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libyaml-cpp-dev libpugixml-dev \
                 libzip-dev libeigen3-dev libbz2-1.0 libssl3 libwebp-dev libtiff-dev libopenexr-dev \
                 libimath-dev libzstd-dev liblzma-dev liblerc-dev libdeflate-dev liblzf-dev; do
    [[ ! -f /usr/share/doc/$package/copyright ]] ||
      cp "/usr/share/doc/$package/copyright" "$folder/${package%-dev}.txt"
  done
  cp "$tools"/lib/python*/site-packages/nanobind-*/licenses/LICENSE "$folder/nanobind.txt"
}

# The arguments that let a build by pip share the compiler's cache with build/release.
shared_cmake_args() {
  local launcher
  launcher=$(command -v ccache || true)
  echo "-DCMAKE_CXX_COMPILER=${CXX:-c++} -DCMAKE_CXX_COMPILER_LAUNCHER=$launcher" \
    "-DCMAKE_CUDA_COMPILER_LAUNCHER=$launcher ${TRILUME_CMAKE_ARGS:-}"
}

# Debian's libtiff links libjbig, which is under the GPL, for a fax compression that Trilume refuses
# before libtiff meets it. This puts a copy of libtiff that does without it in a folder, where
# auditwheel is to find it first.
copy_libtiff_without_jbig() {
  local folder=$1 library copy
  rm -rf "$folder"
  mkdir -p "$folder"
  library=$(ldd build/wheel/libtrilume.so | awk '$1 ~ /^libtiff\.so/ { print $3 }')
  copy=$folder/${library##*/}
  cp "$library" "$copy"
  nm -D --undefined-only "$copy" | awk '$2 ~ /^jbg_/ { print $2, "abort" }' >"$folder/symbols"
  [[ -s $folder/symbols ]] || return 0
  "$tools/bin/patchelf" --rename-dynamic-symbols "$folder/symbols" "$copy"
  "$tools/bin/patchelf" --remove-needed libjbig.so.0 "$copy"
}

require_no_jbig() {
  [[ $("$tools/bin/python" -m zipfile -l "$1") == *libjbig* ]] || return 0
  rm "$1"
  echo "The wheel would carry libjbig, which is under the GPL." >&2
  exit 1
}

# build_wheel FOLDER ARCHITECTURES
build_wheel() {
  local plain=build/wheel/plain
  make_environment "$tools" build
  # CMake would drop every setting on finding that an old cache names another compiler.
  rm -rf "$plain" "$1"/trilume-*.whl build/wheel/CMakeCache.txt
  collect_notices build/wheel/notices
  PATH=$tools/bin:$PATH CMAKE_ARGS="$(shared_cmake_args) -DTRILUME_NOTICES=$PWD/build/wheel/notices" \
    python -m build -q --wheel --no-isolation -o "$plain" -C build-dir=build/wheel \
    -C cmake.define.CMAKE_CUDA_ARCHITECTURES="$2"
  copy_libtiff_without_jbig build/wheel/libtiff
  PATH=$tools/bin:$PATH LD_LIBRARY_PATH=$PWD/build/wheel/libtiff${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    auditwheel repair -w "$1" "$plain"/*.whl 2>build/wheel/repair.log ||
    { cat build/wheel/repair.log; exit 1; }
  require_no_jbig "$1"/trilume-*.whl
}

build_sdist() { "$tools/bin/python" -m build -q --sdist --no-isolation -o "$1"; }

# The wheel of this machine's GPUs, which the tests, the stub and the ways of installing all use.
build_test_wheel() { build_wheel build/wheel/dist "$(gpu_architectures)"; }

tests=$PWD/build/python-tests

# Starts the downloads that the Python tests need, so that they arrive while the compiler runs.
start_test_environment() {
  local groups=(test)
  if [[ -n ${TRILUME_REQUIRE_FRAMEWORKS:-} ]]; then
    install_missing "${open3d_packages[@]}"
    groups+=(frameworks)
  fi
  mkdir -p build
  make_environment "$tests" "${groups[@]}" &
  environment_job=$!
  trap 'pkill -P $environment_job || true' EXIT
}

run_python_tests() {
  local root=$PWD
  "$tests/bin/python" -m pip install -q --force-reinstall --no-deps build/wheel/dist/*.whl
  (cd / && "$tests/bin/python" -m pytest -q -rs -p no:cacheprovider -n "$(nproc)" --maxprocesses 8 \
     --dist worksteal "$root/python/tests")
}

# Installs the wheel, and tests it from outside the checkout.
test_wheel() {
  stage "wheel" build_test_wheel
  stage "waiting for downloads" wait "$environment_job"
  trap - EXIT
  stage "Python tests" run_python_tests
}

# mypy reads the module's stub, which the wheel's build generates.
lint_python() {
  "$tools/bin/ruff" format --check -q
  "$tools/bin/ruff" check -q
  build_test_wheel
  cp build/wheel/python/_core.pyi python/trilume
  "$tools/bin/mypy" --no-error-summary
}

format_python() {
  make_environment "$tools" lint
  "$tools/bin/ruff" check -q --select I --fix
  "$tools/bin/ruff" format -q
}

# Installs Trilume in each way that users do, in a scratch folder, and runs the main job there.

run_main_job() {
  (cd "$scratch" && rm -f knot.png && "$1" render knot.obj -o knot.png --size 320x240 && test -s knot.png)
}

test_cmake_package() {
  cmake --install build/release --prefix "$scratch/prefix" >/dev/null
  cp -r examples/consumer "$scratch/consumer"
  cmake -S "$scratch/consumer" -B "$scratch/consumer/build" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
  cmake --build "$scratch/consumer/build" >/dev/null
  "$scratch/consumer/build/consumer" "$scratch/knot.obj" "$scratch/consumer.png"
  test -s "$scratch/consumer.png"
  run_main_job "$scratch/prefix/bin/trilume"
}

# The wheel needs nothing but NumPy.
test_wheel_alone() {
  build_test_wheel
  make_environment "$scratch/from-wheel"
  "$scratch/from-wheel/bin/pip" install -q --no-compile build/wheel/dist/*.whl
  run_main_job "$scratch/from-wheel/bin/trilume"
}

# It installs the last commit, not the working tree.
test_git_url() {
  make_environment "$scratch/from-git"
  TMPDIR=$scratch CCACHE_BASEDIR=$scratch CMAKE_ARGS=$(shared_cmake_args) CUDAARCHS=$(gpu_architectures) \
    "$scratch/from-git/bin/pip" install -q "git+file://$PWD"
  run_main_job "$scratch/from-git/bin/trilume"
  (cd "$scratch" && from-git/bin/python -c 'import trilume as tl; print(tl.Scene(tl.load("knot.obj")))')
}

# The git URL has shown that the tracked files build.
test_sdist() {
  local missing
  build_sdist "$scratch/sdist"
  missing=$(comm -23 <(git ls-files | sort) <(tar tzf "$scratch"/sdist/*.tar.gz | cut -d/ -f2- | sort))
  [[ -z $missing ]] || { echo "The sdist lacks: $missing" >&2; exit 1; }
}

test_missing_packages_are_named() {
  local log=$scratch/missing.log
  if cmake -S . -B "$scratch/missing" -G Ninja -DTRILUME_CUDA=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON \
       -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON &>"$log" ||
     ! grep -q 'apt-get install libeigen3-dev libcli11-dev$' "$log"; then
    cat "$log"
    exit 1
  fi
}

test_packages() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  build/release/bin/write_knot "$scratch/knot.obj"
  test_missing_packages_are_named
  test_cmake_package
  test_wheel_alone
  test_git_url
  test_sdist
  echo "Every way of installing works."
}

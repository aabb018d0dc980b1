# Configuring, building and testing, for ./run. TRILUME_CMAKE_ARGS adds arguments for CMake.

# The toolkit's installer leaves nvcc off the path.
if ! command -v nvcc >/dev/null && [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; then
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
fi

# Paths under it count as relative, so that builds in other folders share the cache.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}
export CCACHE_NOHASHDIR=1

# Compilers and linters fault in gigabytes of small pages, and run a tenth faster on huge ones.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

on_if() { if "$@"; then echo ON; else echo OFF; fi; }

# C++20 needs CUDA 12.
has_nvcc() { [[ $("${CUDACXX:-nvcc}" --version 2>/dev/null) =~ release\ (1[2-9]|[2-9][0-9])\. ]]; }

# The GPUs of this machine, such as "86;90"; or Hopper where there is none.
gpu_architectures() {
  local found
  found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
          grep -E '^[0-9]+\.[0-9]$' | tr -d . | sort -u | paste -sd ';') || true
  echo "${CUDAARCHS:-${found:-90}}"
}

# Turing to Blackwell. Code for sm_80 also runs on 86 and 89, and the PTX serves later GPUs.
every_gpu_architecture() {
  if "${CUDACXX:-nvcc}" --list-gpu-arch 2>/dev/null | grep -q compute_120; then
    echo "75-real;80-real;90-real;100-real;120"
  else
    echo "75-real;80-real;90"
  fi
}

configure() {
  local folder=$1 launcher extra
  shift
  launcher=$(command -v ccache || true)
  read -ra extra <<<"${TRILUME_CMAKE_ARGS:-}"
  mkdir -p "$folder"
  cmake -S . -B "$folder" -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" \
    -DCMAKE_CUDA_COMPILER_LAUNCHER="$launcher" "$@" "${extra[@]}" >"$folder/configure.log" ||
    { cat "$folder/configure.log"; exit 1; }
}

# Tests and benchmarks are configured once they have been asked for, so the demo needs no peers.
configure_release() {
  local wanted=()
  [[ " $* " != *" trilume_tests "* ]] || wanted+=(-DTRILUME_TESTS=ON)
  [[ " $* " != *" trilume_bench "* ]] || wanted+=(-DTRILUME_BENCHMARKS=ON)
  [[ -f build/release/CMakeCache.txt ]] || wanted=(-DTRILUME_TESTS=OFF "${wanted[@]}")
  configure build/release -DTRILUME_CUDA="$(on_if has_nvcc)" \
    -DCMAKE_CUDA_ARCHITECTURES="$(gpu_architectures)" "${wanted[@]}"
}

build_release() {
  has_nvcc || echo "Building for the CPU alone, because nvcc 12 or later was not found."
  configure_release "$@"
  with_huge_pages cmake --build build/release --target "$@"
}

# Assertions are on here. Building for AVX2 alone, where the CPU has it, spares the second copy of
# each kernel, which would never run.
build_sanitized() {
  local vectors=
  if grep -qsw avx2 /proc/cpuinfo; then vectors=-march=x86-64-v3; fi
  configure build/sanitize -DTRILUME_CUDA=OFF -DTRILUME_SANITIZE=ON -DTRILUME_TESTS=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="-O1 -g1 -D_GLIBCXX_ASSERTIONS $vectors"
  with_huge_pages cmake --build build/sanitize --target "$@"
}

run_tests() {
  local folder=$1
  shift
  ctest --test-dir "$folder" --output-on-failure --no-tests=error -j "$(nproc)" "$@"
}

# Embree is larger than all the rest, so it travels packed, and a launcher unpacks it.
make_bundle() {
  cmake --install build/release --component bundle --strip --prefix "$1" >/dev/null
  find "$1/lib" -name 'libembree*' -type f ! -name '*.xz' -exec xz -f -3 -T0 {} +
  mv "$1/bin/trilume_bench" "$1/bin/trilume_bench.bin"
  install scripts/bench_launcher.sh "$1/bin/trilume_bench"
  build_wheel "$1" "$(gpu_architectures)"
  mkdir -p "$1/python" "$1/examples"
  cp -r python/tests "$1/python"
  cp -r examples/python examples/scenes "$1/examples"
  cp bench/*.py "$1/bin"
  du -sh "$1"
}

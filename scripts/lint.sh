# The format check and the linter, for ./run.

# One version, because each formats and warns a little differently.
llvm_version=22
if has_apt && ! command -v clang-tidy-$llvm_version >/dev/null; then
  echo "Linting needs LLVM $llvm_version. Debian 12 has it; on Ubuntu 24.04, add LLVM's own apt source."
fi
install_missing clang-format-$llvm_version clang-tidy-$llvm_version

all_code() {
  find bench cli examples include python src tests -type f \
    \( -name '*.h' -o -name '*.cpp' -o -name '*.cu' -o -name '*.cuh' \) | sort
}

run_format() {
  all_code | xargs clang-format-$llvm_version -i
  format_python
}

# The module is configured only inside a wheel's build.
python_module_flags() {
  "$tools/bin/python" -c 'import nanobind, sysconfig
print("-isystem", nanobind.include_dir(), "-isystem", sysconfig.get_path("include"))'
}

tidy_file() {
  if [[ $1 == python/* || $1 == examples/consumer/* ]]; then
    "$TIDY" --quiet "$1" -- -std=c++20 -Iinclude -Isrc $MODULE_FLAGS -DTRILUME_WITH_CUDA=1
  elif [[ $1 == *.cpp ]]; then
    "$TIDY" --quiet -p build/release --extra-arg=-Wno-error "$1"
  else
    "$TIDY" --quiet "$1" -- -x cuda -std=c++20 --cuda-path="$TOOLKIT" --cuda-host-only -nocudalib \
      -Wno-unknown-cuda-version -isystem "$TOOLKIT/include/cccl" -Iinclude -Isrc -DTRILUME_WITH_CUDA=1
  fi 2> >(grep -v -E '^[0-9]+ warnings? generated' >&2)
}

# Headers are checked through the files that include them.
run_lint() {
  local files pattern='\.cpp$'
  files=$(if [[ $# -gt 0 ]]; then printf '%s\n' "$@"; else all_code; fi)
  xargs clang-format-$llvm_version --dry-run --Werror <<<"$files"

  lint_python

  configure_release trilume_tests trilume_bench
  export TIDY=clang-tidy-$llvm_version TOOLKIT MODULE_FLAGS
  MODULE_FLAGS=$(python_module_flags)
  if has_nvcc; then
    TOOLKIT=$(dirname "$(dirname "$(realpath "$(command -v "${CUDACXX:-nvcc}")")")")
    pattern='\.(cpp|cu)$'
  else
    echo "CUDA files are not linted, because nvcc was not found."
  fi
  export -f tidy_file
  { grep -E "$pattern" <<<"$files" || true; } | xargs -r -P "$(nproc)" -n 1 bash -c 'tidy_file "$1"' _
  echo "Lint passed."
}

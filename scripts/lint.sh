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

# With -H, it lists the headers that it reads on standard error.
run_tidy() {
  local tidy=("$TIDY" --quiet --extra-arg=-H)
  if [[ $1 == python/* || $1 == examples/consumer/* ]]; then
    "${tidy[@]}" "$1" -- -std=c++20 -Iinclude -Isrc $MODULE_FLAGS -DTRILUME_WITH_CUDA=1
  elif [[ $1 == *.cpp ]]; then
    "${tidy[@]}" -p build/release --extra-arg=-Wno-error "$1"
  else
    "${tidy[@]}" "$1" -- -x cuda -std=c++20 --cuda-path="$TOOLKIT" --cuda-host-only -nocudalib \
      -Wno-unknown-cuda-version -isystem "$TOOLKIT/include/cccl" -Iinclude -Isrc -DTRILUME_WITH_CUDA=1
  fi
}

# A file that has passed is not checked again until it, a header that it read, or a setting changes.
tidy_file() {
  local record=$PASSED/${1//\//%} log status=0
  sha256sum --check --status "$record" 2>/dev/null && return
  log=$(mktemp)
  run_tidy "$1" 2>"$log" || status=$?
  grep -v -E '^(\.+ |[0-9]+ warnings? generated)' "$log" >&2
  if [[ $status -eq 0 ]]; then
    { echo "$1"; sed -n 's/^\.\.* //p' "$log"; } | sed "s|^$PWD/||" | sort -u |
      xargs -d '\n' sha256sum >"$log.sums" && mv "$log.sums" "$record"
  fi
  rm -f "$log" "$log.sums"
  return $status
}

# Where the records of passes are kept, for this linter and these settings.
passed_folder() {
  local settings
  settings=$({ "$TIDY" --version; has_nvcc && echo cuda; declare -f run_tidy
               cat .clang-tidy tests/.clang-tidy cmake/toolchain.cmake; } | grep -v 'Host CPU' | sha256sum)
  echo "${XDG_CACHE_HOME:-$HOME/.cache}/trilume/lint/${settings:0:16}"
}

# Headers are checked through the files that include them.
run_lint() {
  local files pattern='\.cpp$'
  files=$(if [[ $# -gt 0 ]]; then printf '%s\n' "$@"; else all_code; fi)
  xargs clang-format-$llvm_version --dry-run --Werror <<<"$files"

  lint_python

  configure_release trilume_tests trilume_bench
  export TIDY=clang-tidy-$llvm_version TOOLKIT MODULE_FLAGS PASSED
  PASSED=$(passed_folder)
  mkdir -p "$PASSED"
  MODULE_FLAGS=$(python_module_flags)
  if has_nvcc; then
    TOOLKIT=$(dirname "$(dirname "$(realpath "$(command -v "${CUDACXX:-nvcc}")")")")
    pattern='\.(cpp|cu)$'
  else
    echo "CUDA files are not linted, because nvcc was not found."
  fi
  export -f run_tidy tidy_file
  { grep -E "$pattern" <<<"$files" || true; } | xargs -r -P "$(nproc)" -n 1 bash -c 'tidy_file "$1"' _
  echo "Lint passed."
}

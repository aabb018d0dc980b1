# The format check and the linters, for ./run.

# There is one version, because each formats and warns a little differently.
llvm_version=22
if has_apt && ! apt-cache show clang-tidy-$llvm_version &>/dev/null; then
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

check_format() { clang-format-$llvm_version --dry-run --Werror "$@"; }

run_lint() {
  local files=("$@") toolkit=
  [[ $# -gt 0 ]] || mapfile -t files < <(all_code)
  if has_nvcc; then
    toolkit=$(dirname "$(dirname "$(realpath "$(command -v "${CUDACXX:-nvcc}")")")")
  else
    echo "CUDA files are not linted, because nvcc was not found."
  fi
  make_environment "$tools" build lint
  stage "clang-format" check_format "${files[@]}"
  [[ $# -gt 0 ]] || stage "ruff and mypy" lint_python
  stage "clang-tidy" with_huge_pages "$tools/bin/python" scripts/tidy.py clang-tidy-$llvm_version "$toolkit" "${files[@]}"
  echo "Lint passed."
}

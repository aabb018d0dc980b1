# The Debian and Ubuntu packages behind ./run.

build_packages=(g++ cmake ninja-build ccache libfmt-dev libpng-dev libcli11-dev
                nlohmann-json3-dev libjpeg-dev libisal-dev libtomlplusplus-dev
                libyaml-cpp-dev libpugixml-dev libzip-dev libeigen3-dev libdraco-dev libassimp-dev
                libmeshoptimizer-dev libwebp-dev libtiff-dev libopenexr-dev liblzf-dev pkg-config)
test_packages=(libgtest-dev libgmock-dev ffmpeg)
mpi_packages=(openmpi-bin libopenmpi-dev)
python_packages=(python3-dev python3-venv)
open3d_packages=(libegl1 libgl1 libgomp1 libusb-1.0-0)
bench_packages=(libtinyobjloader-dev libembree-dev xz-utils)

has_apt() { command -v apt-get >/dev/null; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

install_missing() {
  has_apt && [[ -z ${TRILUME_NO_INSTALL:-} ]] || return 0
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  echo "Installing: ${missing[*]}"
  stage "system packages" install_packages "${missing[@]}"
}

install_packages() {
  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  "${apt[@]}" update || true  # one dead source need not stop the rest
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null || {
    echo "Could not install them. As root, run: apt-get install $*" >&2
    echo "If you have them from elsewhere, set TRILUME_NO_INSTALL=1." >&2
    exit 1
  }
}

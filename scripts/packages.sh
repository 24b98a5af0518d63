# shellcheck shell=bash
# The Debian packages that the scripts need, and functions that install what is missing.

tool_packages=(
  ccache clang-19 cmake lld-19 ninja-build pkg-config protobuf-compiler
  protobuf-compiler-grpc python3
)

library_packages=(
  llvm-19-dev libmlir-19-dev mlir-19-tools libzstd-dev zlib1g-dev libgrpc++-dev libprotobuf-dev
  libabsl-dev libcli11-dev libfast-float-dev libhwy-dev libspdlog-dev libyaml-cpp-dev
  libdragonbox-dev libedit-dev libre2-dev libsimdjson-dev libsqlite3-dev tzdata
  libmosquitto-dev libpq-dev librdkafka-dev libssl-dev unixodbc-dev
  libkissfft-dev libspng-dev libturbojpeg0-dev
)

# The peers that the tests start.
# shellcheck disable=SC2034 # The scripts that source this file use it.
test_packages=(
  chromium curl libjpeg-turbo-progs libsqliteodbc mosquitto mosquitto-clients openssl postgresql
  prometheus
)

# Other builds of Node.js bring their own npm, and conflict with Debian's.
command -v npm >/dev/null || tool_packages+=(npm)

# Debian 12's default Boost is 1.74; later releases have one that is new enough.
if grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
  library_packages+=(libboost1.81-dev)
else
  library_packages+=(libboost-dev)
fi

# shellcheck disable=SC2034
build_packages=(
  "${tool_packages[@]}" "${library_packages[@]}"
  libbenchmark-dev libgmock-dev libgtest-dev libmodbus-dev
)

# A compiler can take a gigabyte, and small boards have more cores than that.
count_jobs() {
  awk -v cores="$(nproc)" '/^MemTotal/ {
    gigabytes = int($2 / 1000000)
    print gigabytes < 1 ? 1 : gigabytes < cores ? gigabytes : cores
  }' /proc/meminfo
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Without apt-get nothing is installed for you. You need the equivalents of: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}" >&2
  local as_root=()
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That takes root, and sudo is missing. Install them as root, then try again." >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -q >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -q -y --no-install-recommends "${missing[@]}" >&2
}

# The linters for TypeScript, and what the web tests import.
provide_node_modules() {
  command -v npm >/dev/null || install_packages npm
  if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2
    cp package-lock.json node_modules/.installed-lock.json
  fi
  PATH=$PWD/node_modules/.bin:$PATH
}

# provide_from_conda_forge PROGRAM VERSION puts a program on the PATH, unless it is there.
provide_from_conda_forge() {
  local program=$1 version=$2 installer
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/nebulastream/$program-$version
  PATH=$PATH:$prefix/bin
  if command -v "$program" >/dev/null; then return; fi
  if ! installer=$(command -v micromamba || command -v conda); then
    echo "$program is missing. Install version $version, or micromamba, which can fetch it." >&2
    return 1
  fi
  "$installer" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "$program=$version" >&2
}

# From the distribution, or else from conda-forge. Without it, all but inference works.
provide_onnx_runtime() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/nebulastream/onnxruntime-cpp-1.20.1 installer
  if [[ -d /usr/include/onnxruntime || -e $prefix/lib/libonnxruntime.so ]]; then return; fi
  if apt-cache show libonnxruntime-dev >/dev/null 2>&1; then
    install_packages libonnxruntime-dev && return
  elif installer=$(command -v micromamba || command -v conda); then
    # Later versions need a newer libstdc++ than Debian 12 has.
    "$installer" create --quiet --yes --prefix "$prefix" --override-channels \
      --channel conda-forge 'onnxruntime-cpp=1.20.1=*cpu*' >&2 && return
  fi
  echo "ONNX Runtime is missing, so this build runs no models. To get it, install" \
    "libonnxruntime-dev, or micromamba, which can fetch it, and build again." >&2
}

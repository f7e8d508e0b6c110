# shellcheck shell=bash
# Set-up shared by the scripts. All of it writes to standard error, which leaves standard output to the data.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
apt_options=()

say() { echo "warpdice: $*" >&2; }

has_command() { command -v "$1" >/dev/null; }
has_header() { [ -e "/usr/include/$1" ] || [ -e "/usr/local/include/$1" ]; }
has_python_headers() { compgen -G '/usr/include/python3*/Python.h' >/dev/null; }

# The folder of mpi.h.
mpi_headers() { compgen -G '/usr/lib/*/openmpi/include/mpi.h' | xargs -r dirname | grep .; }

# The first Python that can import the given modules.
python_with() {
  local python
  for python in python3 /usr/bin/python3; do
    if "$python" -c "import $1" 2>/dev/null; then
      command -v "$python"
      return
    fi
  done
  return 1
}

install_packages() {
  local as_root=()
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  has_command apt-get || return 1
  say "installing $*"
  # A source that cannot be reached is no reason to stop: the packages may come from another.
  "${as_root[@]}" apt-get "${apt_options[@]}" update -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=20 >&2 </dev/null || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get "${apt_options[@]}" install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=120 "$@" >&2 </dev/null
}

require_packages() {
  [ $# -eq 0 ] || install_packages "$@" || {
    say "cannot install $*; install these or their like, and run this again"
    exit 1
  }
}

# Tried once for each build folder, so that a machine without a network is not held up again.
try_packages() {
  local stamp=$build/.tried-$1
  [ ! -e "$stamp" ] || return 0
  touch "$stamp"
  install_packages "$@" || say "going on without $*"
}

# uv does not read pip's settings, which may name a mirror.
pip_index() { echo "${PIP_INDEX_URL:-$("$1/bin/pip" config get global.index-url 2>/dev/null || echo https://pypi.org/simple)}"; }

# Installs into a virtual environment in the given folder, unless it has these already. PYTHON may name the interpreter.
install_from_pypi() {
  local folder=$1
  shift
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
  say "installing $* in $folder"
  # uv unpacks PyTorch in a quarter of pip's time.
  "${PYTHON:-$(python_with ensurepip)}" -m venv "$folder" >&2 &&
    "$folder/bin/pip" install --quiet --no-compile --disable-pip-version-check uv >&2 </dev/null &&
    UV_DEFAULT_INDEX=$(pip_index "$folder") "$folder/bin/uv" pip install --quiet --python "$folder/bin/python" "$@" >&2 </dev/null &&
    echo "$*" >"$folder/installed"
}

# Makes a conda environment in the given folder, unless it was made with these arguments and environment.yml already.
create_conda_environment() {
  local folder=$1 recipe
  shift
  recipe="$* $(cat "$root/environment.yml")"
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$recipe" ] || return 0
  has_command micromamba || {
    say "this needs micromamba, which is one file and needs no root: https://mamba.readthedocs.io"
    exit 1
  }
  say "installing $* in $folder"
  micromamba create --yes --prefix "$folder" --channel conda-forge "$@" >&2 </dev/null
  echo "$recipe" >"$folder/installed"
}

install_build_tools() {
  local missing=() peers=()
  has_command "${CXX:-g++}" || missing+=(g++)
  has_command cmake || missing+=(cmake)
  has_command ninja || missing+=(ninja-build)
  has_header fmt/format.h || missing+=(libfmt-dev)
  has_header CLI/App.hpp || missing+=(libcli11-dev)
  has_header nlohmann/json.hpp || missing+=(nlohmann-json3-dev)
  has_header boost/math/special_functions/gamma.hpp || missing+=(libboost-dev)
  has_header zstd.h || missing+=(libzstd-dev)
  has_header csv.h || missing+=(libcsv-dev)
  has_header utf8cpp/utf8.h || missing+=(libutfcpp-dev)
  has_header CL/cl.h || missing+=(ocl-icd-opencl-dev)
  require_packages "${missing[@]}" "$@"

  # Only the benchmark uses these.
  has_header gsl/gsl_randist.h || peers+=(libgsl-dev)
  has_header Random123/philox.h || peers+=(librandom123-dev)
  [ ${#peers[@]} -eq 0 ] || try_packages "${peers[@]}"
  try_viewer_packages
}

# The viewer is optional, and so is Mesa, with which it draws where there is no other driver.
try_viewer_packages() {
  local missing=()
  has_command pkg-config || missing+=(pkgconf)
  has_header epoxy/gl.h || missing+=(libepoxy-dev)
  has_header png.h || missing+=(libpng-dev)
  has_header GLFW/glfw3.h || missing+=(libglfw3-dev)
  has_header imgui/imgui.h || missing+=(libimgui-dev)
  has_header stb/stb_truetype.h || missing+=(libstb-dev)
  compgen -G '/usr/share/glvnd/egl_vendor.d/*.json' >/dev/null || missing+=(libegl-mesa0)
  compgen -G '/usr/lib/*/dri/swrast_dri.so' >/dev/null || missing+=(libgl1-mesa-dri)
  [ ${#missing[@]} -eq 0 ] || try_packages "${missing[@]}" libegl1 libgl1
}

# Prints the path of a Clang that has OpenMP and the sanitizers. Debian 12's default one is too old for our C++20.
find_clang() {
  local suffix=-22
  apt-cache show clang$suffix >/dev/null 2>&1 || suffix=
  dpkg -s clang$suffix lib{omp,clang-rt}$suffix-dev >/dev/null 2>&1 || require_packages clang$suffix lib{omp,clang-rt}$suffix-dev
  command -v clang++$suffix
}

# Debian keeps TestU01 in non-free, so this is for CI alone. The machine's own list of sources stays as it is.
try_testu01() {
  local sources=/etc/apt/sources.list.d/debian.sources folder
  has_header testu01/bbattery.h && return
  folder=$(mktemp -d)
  if [ -e $sources ]; then
    chmod a+rx "$folder"
    mkdir "$folder/parts" "$folder/lists"
    sed 's/^Components: .*/Components: main non-free/' $sources >"$folder/parts/debian.sources"
    apt_options=(-o "Dir::Etc::SourceParts=$folder/parts" -o "Dir::State::Lists=$folder/lists")
  fi
  try_packages libtestu01-0-dev
  apt_options=()
  rm -rf "$folder" 2>/dev/null || true
}

# The scripts build everything once, which is fastest with several sources to a translation unit.
# What they build runs on this machine, so it needs no PTX for other cards.
configure() {
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 -DWARPDICE_CUDA_PTX=OFF \
    "$@" >"$build/configure.log" 2>&1 </dev/null || {
    cat "$build/configure.log" >&2
    exit 1
  }
  sed -n 's/^-- \(warpdice: .*\)/\1/p; /^CMake Warning/,/^Call Stack/p' "$build/configure.log" >&2
}

# Runs a function while no other script works in the build folder.
with_build_lock() {
  mkdir -p "$build"
  (
    flock 9
    "$@"
  ) 9>"$build/.lock"
}

# shellcheck shell=bash
# The set-up that scripts/run, scripts/test and .ci/run share. Sourcing it moves to the project's
# root.

CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." || exit

# Open MPI refuses to run as root, as one does in a container, unless told twice.
if ((EUID == 0)); then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# nproc would otherwise answer with OpenMP's thread count.
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)

say() {
  printf '\n== %s\n' "$*"
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qx 'VERSION_ID="12"' /etc/os-release
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# apt_get ARGUMENT...: as root, with no questions, and patient with an update that is under way.
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# install_packages LIST...: installs what is missing of the packages in those files. Where it
# cannot, it names them and goes on: they may be there in another form, and CMake will tell.
install_packages() {
  local package missing=()
  while read -r package; do
    is_installed "$package" || missing+=("$package")
  done < <(grep -hEv '^(#|$)' "$@")
  ((${#missing[@]} > 0)) || return 0

  if ! is_debian_12; then
    say "This is not Debian 12, so nothing is installed. If the build fails, install your" \
      "system's equivalents of: ${missing[*]}"
  elif ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "There is no sudo, so nothing is installed. If the build fails, run as root:" \
      "apt-get install ${missing[*]}"
  else
    say "Installing ${missing[*]}"
    # One unreachable source fails the update, yet the others may have all that is needed.
    apt_get update || true
    apt_get install --yes --no-remove --no-install-recommends "${missing[@]}" ||
      say "That failed. If the build does too, run as root: apt-get install ${missing[*]}"
  fi
}

# configure FOLDER [CMAKE_ARGUMENT...]
configure() {
  say "Building in $PWD/$1"
  cmake -S . -B "$@"
}

# build FOLDER [TARGET]
build() {
  cmake --build "$1" --parallel "$cores" --target "${2:-all}"
}

# run_tests FOLDER [CTEST_ARGUMENT...]
run_tests() {
  say "Testing in $PWD/$1"
  ctest --output-on-failure --no-tests=error --parallel "$cores" --test-dir "$@"
}

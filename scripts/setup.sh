# Functions that ./dev and its commands use to install what is missing, and to build.

# Installs the Debian packages named that are missing. Elsewhere it assumes that their equivalents are there.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing system packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_tools() {
  # Debian 12's default Boost is too old for Boost.Process v2.
  local boost=libboost-dev
  grep -qs 'bookworm\|jammy' /etc/os-release && boost=libboost1.81-dev
  need_packages g++ cmake ninja-build pkg-config rapidjson-dev $boost libcurl4-openssl-dev libssl-dev libpcre2-dev \
    libfast-float-dev libcli11-dev libtomlplusplus-dev libyaml-dev doctest-dev
}

# Installs the npm packages that a folder's lock file pins, unless they are there already.
need_npm_packages() {
  command -v npm >/dev/null || need_packages nodejs npm
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return 0
  echo "Installing the npm packages of $1"
  npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# need_conda_packages FOLDER ARG...
need_conda_packages() {
  [[ -f $1/.installed ]] && return 0
  command -v micromamba >/dev/null || { echo "Install micromamba: $1 comes from conda-forge." >&2 && exit 1; }
  rm -rf "$1"
  micromamba create -y -p "$PWD/$1" -c conda-forge --override-channels "${@:2}" >/dev/null
  touch "$1/.installed"
}

need_test_tools() {
  need_packages nlohmann-json3-dev nginx-light openssl locales libxml2-utils groff-base zsh
  need_npm_packages tests/peers
  # Without micromamba, the tests that need these say that they are skipped.
  if command -v micromamba >/dev/null; then
    need_conda_packages build/test-packages fastmcp mcp libopentelemetry-cpp
    export PARLEY_TEST_PACKAGES=$PWD/build/test-packages PARLEY_TEST_PYTHON=$PWD/build/test-packages/bin/python
  fi
  need_npm_packages tests/transports/oauth/oidc
  need_npm_packages tests/toolkit/model_apis
}

configure() {
  need_build_tools
  [[ -f build/$1/build.ninja ]] || cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  ninja -C "build/$1" -j "$(nproc)" "${@:2}"
}

# report_skipped BUILD_FOLDER: names the suites of the last run that were skipped, in whole or in part.
report_skipped() {
  awk '/^[0-9]+\/[0-9]+ Test: / { suite = $3 }
       /^\[doctest\] test cases:/ && $(NF - 1) > 0 { print "Skipped in " suite ": " $(NF - 1) " test case(s)"; any = 1 }
       /^skipped: / { print "Skipped " suite ": " substr($0, 10); any = 1 }
       END { print any ? "docs/building.md says what they need." : "Nothing was skipped." }' "$1/Testing/Temporary/LastTest.log"
}

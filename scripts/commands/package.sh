# make the .deb, and build a program against each form of Parley; ARGS go to cmake

need_build_tools
need_packages git dpkg-dev file meson
need_conda_packages build/conan conan
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/package/consumer "$scratch"

fail() { echo "$*" >&2 && exit 1; }

# refuse WHAT GREP_ARG...: fails if a line of the input matches.
refuse() { if grep -E "${@:2}" >&2; then fail "$1"; fi; }

# build_form NAME CMAKE_ARG...
build_form() {
  cmake --preset release -B "build/package-$1" --log-level=WARNING -DPARLEY_TESTS=OFF "${@:2}" >/dev/null
  ninja -C "build/package-$1" -j "$(nproc)"
}

# consume NAME CMAKE_ARG...
consume() {
  local folder=$scratch/$1
  cmake -S "$scratch/consumer" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}" >/dev/null
  ninja -C "$folder" -j "$(nproc)"
  ctest --test-dir "$folder" --output-on-failure --timeout 60
  [[ $(ctest --test-dir "$folder" -N) == *'Total Tests: 3' ]] || fail "$1: Parley added tests"
  grep '"command".*/local\.dir/' "$folder/compile_commands.json" >"$folder/command" || fail "$1: no compile command"
  refuse "$1: Parley added flags" ' -[DWfOm]' <"$folder/command"
  ldd "$folder/local" | refuse "$1: a program that never dials loads libraries for it" 'libcurl|libcrypto'
  check_regeneration "$folder"
}

# check_regeneration FOLDER: a changed contract remakes the header, and a broken one fails the build and keeps it.
check_regeneration() {
  local contract=$scratch/consumer/contract.json header=$1/parley-generated/typed/echo.hpp
  sed -i 's/Says it back/Repeats it/' "$contract"
  ninja -C "$1" typed-echo_hpp >/dev/null
  grep -q 'Repeats it' "$header" || fail "$1: the header was not made again"
  echo '{}' >"$contract"
  if ninja -C "$1" typed-echo_hpp >/dev/null; then fail "$1: a file that is not a contract was accepted"; fi
  grep -q 'Repeats it' "$header" || fail "$1: the old header was lost"
  cp tests/package/consumer/contract.json "$contract"
}

# consume_with_meson NAME PREFIX
consume_with_meson() {
  local found
  found=$(find "$2" -name pkgconfig)
  PKG_CONFIG_PATH=$found meson setup "$scratch/meson-$1" "$scratch/consumer" >/dev/null
  LD_LIBRARY_PATH=$found/.. meson test -C "$scratch/meson-$1"
}

# check_command PREFIX SERVER
check_command() {
  [[ $("$1/bin/parley" call echo text=hello -- "$2") == hello ]] || fail "$1/bin/parley did not call the tool"
}

# With no remote, and in a home of its own.
create_with_conan() (
  export CONAN_HOME=$scratch/conan PATH=$PWD/build/conan/bin:$PATH
  conan profile detect >/dev/null 2>&1
  for library in boost/1.81.0 cli11/2.1.2 fast_float/3.9.0 libcurl/8.0.0 libyaml/0.2.5 openssl/3.0.0 pcre2/10.42 \
    rapidjson/1.1.0 tomlplusplus/3.3.0; do
    conan export tests/package/system_library.py --name "${library%/*}" --version "${library#*/}" -verror
  done
  conan create . --no-remote --build missing --test-folder "$scratch/consumer" -s compiler.cppstd=20 -s build_type=Debug \
    -c tools.gnu:pkg_config=pkg-config -c tools.cmake.cmaketoolchain:generator=Ninja \
    -c "tools.cmake.cmaketoolchain:extra_variables={'CMAKE_UNITY_BUILD': 'ON', 'CMAKE_CXX_FLAGS_DEBUG': '-g0'}"
)

echo "== Static libraries, installed"
build_form static "$@"
cmake --install build/package-static --prefix "$scratch/prefix" >/dev/null
consume static -DCMAKE_PREFIX_PATH="$scratch/prefix"
consume_with_meson static "$scratch/prefix"
check_command "$scratch/prefix" "$scratch/static/server"
nm -C build/package-static/libparley*.a | refuse "A host's RapidJSON could be mixed with ours" '\brapidjson::'

echo "== Shared libraries, from the .deb"
build_form shared -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_PREFIX=/usr "$@"
rm -f build/package-shared/*.deb
(cd build/package-shared && cpack)
deb=$(echo build/package-shared/*.deb)
dpkg-deb -x "$deb" "$scratch/root"
consume shared -DCMAKE_PREFIX_PATH="$scratch/root/usr"
consume_with_meson shared "$scratch/root/usr"
check_command "$scratch/root/usr" "$scratch/shared/server"
for library in libcurl libssl libpcre2 libstdc++; do
  [[ $(dpkg-deb -f "$deb" Depends) == *$library* ]] || fail "$deb does not depend on $library"
done
nm -D --defined-only build/package-shared/libparley*.so | cut -s -d ' ' -f 3- >"$scratch/exports"
# Mangled, because a plain name may start with its return type.
refuse "A shared library exports what is not Parley's" -v '^_Z(T[VISTHW]|G[VR]|T[hv][n0-9_]*|Z)*N[KRO]*6parley' <"$scratch/exports"
c++filt <"$scratch/exports" | refuse "A shared library exports a dependency's types" 'boost::|rapidjson::'

echo "== FetchContent, of the last commit"
consume fetched -DGIT_URL="file://$PWD" -DGIT_TAG="$(git rev-parse HEAD)" -DCMAKE_UNITY_BUILD=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=16

echo "== Conan"
create_with_conan

echo "Each form works. The package is $deb"

# build and test with other toolchains; ARGS choose among clang, libcxx, conda, mingw and macos

# The suites that need no Node, and the rest of those that need nothing built for one toolchain alone.
plain_suites='base|json|schema|protocol|runtime|session|stdio|config|contract|replay|hub'
more_suites='http|oauth|cli|interop|extensions|run|values|model-apis|fuzz-tools|sample-[a-z0-9-]+'
llvm=/usr/lib/llvm-19/bin

# matrix_run NAME SUITES CMAKE_ARG...
matrix_run() {
  local folder=build/$1 programs
  cmake --preset unoptimised -B "$folder" --log-level=WARNING --no-warn-unused-cli "${@:3}" >/dev/null
  mapfile -t programs < <(ninja -C "$folder" -t targets all | grep -oE "^(test-)?($2):" | tr -d :)
  ninja -k 0 -C "$folder" -j "$(nproc)" "${programs[@]}"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error -j "$(nproc)" -R "^($2)\$"
  report_skipped "$folder"
}

# lend_headers PREFIX: the libraries that are only headers serve any system, but must be away from this one's libc.
lend_headers() {
  ln -sf /usr/include/{boost,rapidjson,fast_float,toml++,CLI,doctest,nlohmann} "$1/include"
  (cd /usr && cp -r --parents lib/*/cmake/{Boost*,boost_headers*} lib/cmake/doctest share/cmake/{CLI11,nlohmann_json} "$1")
  sed -i "s#\"/usr\"#\"$1\"#" "$1/lib/cmake/doctest/doctestTargets.cmake"
  printf 'Name: RapidJSON\nDescription: Headers only\nVersion: 1.1.0\n' >"$1/lib/pkgconfig/RapidJSON.pc"
  lent=(-DCMAKE_FIND_ROOT_PATH="$1" -DBoost_DIR="$(echo "$1"/lib/*/cmake/Boost-*)" -Ddoctest_DIR="$1/lib/cmake/doctest"
    -DCLI11_DIR="$1/share/cmake/CLI11" -Dnlohmann_json_DIR="$1/share/cmake/nlohmann_json"
    -DCMAKE_AR="$llvm/llvm-ar" -DCMAKE_RANLIB="$llvm/llvm-ranlib")
}

matrix_clang() {
  need_packages clang-19
  matrix_run clang "$plain_suites" -DCMAKE_CXX_COMPILER=clang++-19
}

# As near to macOS as Linux can run: its standard library, and none of the calls that only Linux has.
matrix_libcxx() {
  need_packages clang-19 libc++-19-dev libc++abi-19-dev
  matrix_run libcxx "$plain_suites|$more_suites|generate|adapters|stress" -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS='-stdlib=libc++ -fexperimental-library -DPARLEY_PLAIN_POSIX' -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON
}

matrix_conda() {
  local prefix=$PWD/build/conda-packages
  need_conda_packages build/conda-packages gxx_linux-64 libboost-devel rapidjson fast_float pcre2 libcurl openssl cli11 \
    doctest tomlplusplus yaml
  LDFLAGS="-Wl,-rpath,$prefix/lib" PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig matrix_run conda "$plain_suites" \
    -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$prefix"
}

# The compiled libraries and Node are conda-forge's builds for Windows.
matrix_mingw() (
  local packages=$PWD/build/mingw-packages prefix=$PWD/build/mingw-packages/Library
  # Without the preloader, one process in a few thousand finds its heap where Wine must map a page, and dies. Beside
  # another `CreateProcess`, the one that started it then never returns.
  need_packages g++-mingw-w64-x86-64-posix wine wine64 wine64-preloader lld-19 llvm-19
  need_conda_packages build/mingw-packages --platform win-64 pcre2 libcurl openssl=3 yaml nodejs=22
  lend_headers "$prefix"
  printf 'Name: libyaml\nDescription: YAML\nVersion: 0.2.5\nLibs: -L%s/lib -lyaml\n' "$prefix" >"$prefix/lib/pkgconfig/yaml-0.1.pc"
  # A server gets little of its host's environment, so the DLLs go beside the programs. Wine has its own C runtime.
  mkdir -p build/mingw/bin
  find "$prefix/bin" -maxdepth 1 \( -name '*.dll' -o -name openssl.exe \) ! -name 'api-ms-*' ! -name ucrtbase.dll \
    -exec cp -u {} build/mingw/bin \;
  cp -u "$packages/node.exe" build/mingw/bin
  # GNU's archiver and linker take minutes over unoptimised Windows objects. This g++ ignores -fuse-ld.
  printf '*linker:\n%s\n' $llvm/ld.lld >build/mingw/lld.specs
  export LDFLAGS='' PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig LC_ALL=C.UTF-8
  export WINEPREFIX=$PWD/build/wine WINEPATH=Z:$PWD/build/mingw/bin WINEDEBUG=-all
  unset PARLEY_TEST_PACKAGES PARLEY_TEST_PYTHON
  # Started here, or the first test would own Wine's services and seem to run for as long as they do.
  mkdir -p "$WINEPREFIX"
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wine winecfg -v win10
  matrix_run mingw "$plain_suites|$more_suites|windows" --toolchain cmake/mingw.cmake "${lent[@]}" \
    -DCURL_LIBRARY="$prefix/lib/libcurl.lib" -DLIB_EAY="$prefix/lib/libcrypto.lib" -DSSL_EAY="$prefix/lib/libssl.lib" \
    -DCMAKE_EXE_LINKER_FLAGS="-static -fno-use-linker-plugin -specs=$PWD/build/mingw/lld.specs"
)

# macos_build PROCESSOR TARGET...
macos_build() {
  LDFLAGS='' PKG_CONFIG_LIBDIR=$PWD/build/macos-packages/lib/pkgconfig cmake --preset unoptimised -B "build/macos-$1" \
    --log-level=WARNING --no-warn-unused-cli -DPARLEY_TESTS=OFF -DCMAKE_SYSTEM_NAME=Darwin "${lent[@]}" \
    -DCMAKE_CXX_COMPILER="$PWD/build/zig/bin/zig;c++;-target;$1-macos.13.3" -DCMAKE_CXX_FLAGS=-g0 \
    -DCMAKE_INSTALL_NAME_TOOL=$llvm/llvm-install-name-tool -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY >/dev/null
  ninja -k 0 -C "build/macos-$1" -j "$(nproc)" "${@:2}"
}

# Zig brings the headers of macOS, and conda-forge its libraries for Intel. Nothing here can run the result.
matrix_macos() {
  need_packages llvm-19
  need_conda_packages build/zig zig
  CONDA_OVERRIDE_OSX=13.3 need_conda_packages build/macos-packages --platform osx-64 pcre2 libcurl openssl=3 yaml
  lend_headers "$PWD/build/macos-packages"
  macos_build x86_64
  $llvm/llvm-readobj --file-headers build/macos-x86_64/bin/parley | grep 'Format: Mach-O'
  macos_build aarch64 parley_core parley parley_extensions parley_testing parley_cli_parts
}

(($#)) || set -- clang libcxx conda mingw macos
for toolchain; do
  [[ $(type -t "matrix_$toolchain") == function && $toolchain != run ]] || { usage >&2 && exit 2; }
done
need_build_tools
need_test_tools
for toolchain; do "matrix_$toolchain"; done

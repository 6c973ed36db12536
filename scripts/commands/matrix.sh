# build and test with other toolchains; ARGS choose among clang, conda and mingw

# The suites that need no Node, of those that a toolchain builds.
matrix_suites='base|json|schema|protocol|runtime|session|stdio|config|contract|replay|hub|windows'

# matrix_run NAME CMAKE_ARG...
matrix_run() {
  local folder=build/$1 programs
  cmake --preset unoptimised -B "$folder" --log-level=WARNING "${@:2}" >/dev/null
  mapfile -t programs < <(ninja -C "$folder" -t targets all | grep -oE "^test-($matrix_suites):" | tr -d :)
  ninja -k 0 -C "$folder" -j "$(nproc)" "${programs[@]}"
  ctest --test-dir "$folder" --output-on-failure --no-tests=error -R "^($matrix_suites)\$"
}

matrix_clang() {
  need_packages clang-19
  matrix_run clang -DCMAKE_CXX_COMPILER=clang++-19
}

matrix_conda() {
  local prefix=$PWD/build/conda-packages
  need_conda_packages build/conda-packages gxx_linux-64 libboost-devel rapidjson pcre2 libcurl openssl cli11 doctest tomlplusplus yaml
  LDFLAGS="-Wl,-rpath,$prefix/lib" PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig matrix_run conda \
    -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$prefix"
}

# PCRE2 for Windows comes from conda-forge. The rest are headers, so the system's own serve, but away from its libc's.
matrix_mingw() {
  local prefix=$PWD/build/mingw-packages/Library llvm=/usr/lib/llvm-19/bin
  need_packages g++-mingw-w64-x86-64-posix wine wine64 lld-19 llvm-19
  need_conda_packages build/mingw-packages --platform win-64 pcre2
  ln -sf /usr/include/{boost,rapidjson,doctest,toml++} "$prefix/include"
  (cd /usr && cp -r --parents lib/*/cmake/{Boost*,boost_headers*} lib/cmake/doctest "$prefix")
  sed -i "s#\"/usr\"#\"$prefix\"#" "$prefix/lib/cmake/doctest/doctestTargets.cmake"
  printf 'Name: RapidJSON\nDescription: Headers only\nVersion: 1.1.0\n' >"$prefix/lib/pkgconfig/RapidJSON.pc"
  # A server gets little of its host's environment, so the DLL goes beside the programs.
  mkdir -p build/mingw/bin
  cp "$prefix/bin/pcre2-8.dll" build/mingw/bin
  # GNU's archiver and linker take minutes over unoptimised Windows objects. This g++ ignores -fuse-ld.
  printf '*linker:\n%s\n' $llvm/ld.lld >build/mingw/lld.specs
  LDFLAGS='' PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig WINEPREFIX=$PWD/build/wine WINEDEBUG=-all LC_ALL=C.UTF-8 \
    matrix_run mingw --toolchain cmake/mingw.cmake --no-warn-unused-cli -DCMAKE_FIND_ROOT_PATH="$prefix" \
    -DCMAKE_AR=$llvm/llvm-ar -DCMAKE_RANLIB=$llvm/llvm-ranlib \
    -DCMAKE_EXE_LINKER_FLAGS="-static -fno-use-linker-plugin -specs=$PWD/build/mingw/lld.specs" \
    -DBoost_DIR="$(echo "$prefix"/lib/*/cmake/Boost-*)" -Ddoctest_DIR="$prefix/lib/cmake/doctest"
}

(($#)) || set -- clang conda mingw
for toolchain; do
  [[ $toolchain =~ ^(clang|conda|mingw)$ ]] || { echo "usage: ./dev matrix [clang] [conda] [mingw]" >&2 && exit 2; }
done
need_build_tools
for toolchain; do "matrix_$toolchain"; done

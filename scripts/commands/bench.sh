# time Parley beside the floor and the TypeScript client: bench [--against COMMIT] [ARGS of tests/bench/run.mjs]
need_test_tools
build release bench-programs parley-cli

# Today's benchmark client, on the library of another commit.
against=()
if [[ ${1:-} == --against ]]; then
  commit=$(git rev-parse --short "${2:?--against needs a commit}^{commit}")
  folder=$PWD/build/against/$commit
  if [[ ! -f $folder/build/build.ninja ]]; then
    mkdir -p "$folder/source"
    git archive "$commit" | tar -x -C "$folder/source"
    cmake -S tests/bench/against -B "$folder/build" -G Ninja --log-level=WARNING -DPARLEY_SOURCE="$folder/source" >/dev/null
  fi
  ninja -C "$folder/build" -j "$(nproc)"
  against=(--against "$commit=$folder/build/bench-client")
  shift 2
fi
node tests/bench/run.mjs build/release/bin "${against[@]}" "$@"

# time Parley beside the floor and the TypeScript client; see tests/bench/run.mjs for arguments
need_test_tools
build release bench-programs parley-cli
node tests/bench/run.mjs build/release/bin "$@"

# run each libFuzzer target under ASan and UBSan: fuzz [SECONDS EACH] [TARGET...]
need_packages clang libclang-rt-dev
build fuzz fuzz

fuzz_one() {
  local corpus=build/fuzz/corpus/$2 log=build/fuzz/$2.log
  mkdir -p "$corpus"
  PARLEY_FUZZ=$2 build/fuzz/bin/fuzz -max_total_time="$1" -timeout=20 -max_len=8192 -seed=1 -entropic=0 \
    -artifact_prefix="build/fuzz/$2-" "$corpus" "tests/fuzz/seeds/$2" >"$log" 2>&1 || { tail -n 60 "$log" && return 1; }
  echo "$2: $(tail -n 1 "$log")"
}
export -f fuzz_one

targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls tests/fuzz/seeds)
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -I{} bash -c "fuzz_one ${1:-300} {}"

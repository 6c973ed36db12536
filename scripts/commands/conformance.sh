# run the official conformance suite; ARGS choose scenarios

# The suite needs Node 22, which is newer than Debian 12's.
need_npm_packages tests/conformance
node=node
if (($(node -p 'parseInt(process.versions.node)') < 22)); then
  node=build/node22/bin/node
  if [[ ! -x $node ]]; then
    command -v micromamba >/dev/null || { echo "The suite needs Node 22: install that, or micromamba." >&2 && exit 1; }
    micromamba create -y -q -p "$PWD/build/node22" -c conda-forge nodejs=22
  fi
fi
build release parley-conformance-client
"$node" tests/conformance/run.mjs build/release/bin/parley-conformance-client "$@"

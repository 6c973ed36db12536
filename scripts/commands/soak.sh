# run the long forms of the chaos and soak tests: a million calls and 5,000 spawns
build release test-stress
PARLEY_SOAK=1 build/release/bin/test-stress --source-file='*chaos*,*soak*'

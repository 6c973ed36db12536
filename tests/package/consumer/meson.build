# The same project in Meson, which finds Parley through pkg-config.
project('consumer', 'cpp', default_options: ['cpp_std=c++20'])

server = executable('server', 'server.cpp', dependencies: dependency('parley-testing'))
test('crowded', executable('crowded', 'crowded.cpp', dependencies: dependency('parley')), args: server)

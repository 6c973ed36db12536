# parley::parley: the core, with HTTP and OAuth.

add_library(parley INTERFACE)
add_library(parley::parley ALIAS parley)
target_link_libraries(parley INTERFACE parley_core)

# parley::parley: the core, with HTTP and OAuth.

find_package(CURL 7.87 REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)

parley_sources(sources transports/http transports/oauth transports/dial)
parley_library(parley parley ${sources} ${parley_dialing_sources})
target_link_libraries(parley PUBLIC parley_core PRIVATE CURL::libcurl OpenSSL::SSL OpenSSL::Crypto ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(parley PRIVATE ws2_32 mswsock shell32)
endif()

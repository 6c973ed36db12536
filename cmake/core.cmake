# parley::core: everything that needs neither libcurl nor OpenSSL.

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PARLEY_RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(PARLEY_PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
find_path(PARLEY_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h NO_CACHE REQUIRED)
# Only its headers are used. Debian's package files would have every program link its shared library.
find_path(PARLEY_TOML_INCLUDE_DIR toml++/toml.h NO_CACHE REQUIRED)

# The headers of Boost and fast_float, as Parley's own sources use them.
add_library(parley_private_headers INTERFACE)
target_link_libraries(parley_private_headers INTERFACE Boost::headers)
target_include_directories(parley_private_headers SYSTEM INTERFACE ${PARLEY_FAST_FLOAT_INCLUDE_DIR})
if(Boost_VERSION VERSION_GREATER_EQUAL 1.86 AND NOT WIN32)
  # Boost.Process is a compiled library from here on, so a program shares its version of Boost with Parley.
  find_package(Boost ${Boost_VERSION} EXACT CONFIG REQUIRED COMPONENTS process)
  set(parley_boost_process Boost::process)
else()
  # In a namespace of our own, the linker cannot mix our inline functions with those of a host's other Boost.
  # The other macros keep out headers whose paths the first would rename.
  target_compile_definitions(parley_private_headers INTERFACE boost=parley_boost BOOST_NO_USER_CONFIG
                                                    BOOST_ASIO_DISABLE_BOOST_DATE_TIME BOOST_ASIO_DISABLE_BOOST_REGEX)
  set(parley_boost_process "")
endif()

# These dial, so they go into parley::parley.
set(parley_dialing_sources ${PROJECT_SOURCE_DIR}/toolkit/config/endpoint.cpp
                           ${PROJECT_SOURCE_DIR}/toolkit/hub/config_servers.cpp)

parley_sources(sources client transports/stdio toolkit)
list(FILTER sources EXCLUDE REGEX "/toolkit/(fake|extensions)/")
list(REMOVE_ITEM sources ${parley_dialing_sources})
parley_library(parley_core core ${sources})
target_link_libraries(parley_core PUBLIC Threads::Threads
                                  PRIVATE PkgConfig::PARLEY_PCRE2 $<BUILD_INTERFACE:PkgConfig::PARLEY_RAPIDJSON>)
target_link_libraries(parley_core PRIVATE ${parley_boost_process})
target_include_directories(parley_core SYSTEM PRIVATE ${PARLEY_TOML_INCLUDE_DIR})
set_source_files_properties(${PROJECT_SOURCE_DIR}/toolkit/config/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
  target_link_libraries(parley_core PRIVATE ws2_32)
endif()

# parley::core: everything that needs neither libcurl nor OpenSSL.

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PARLEY_RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(PARLEY_PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

parley_library(parley_core core client transports/io transports/stdio transports/replay)
target_link_libraries(parley_core PUBLIC Threads::Threads
                                  PRIVATE PkgConfig::PARLEY_PCRE2 $<BUILD_INTERFACE:PkgConfig::PARLEY_RAPIDJSON>)

# Builds the benchmark client on the Parley in PARLEY_SOURCE, as the release preset would.
cmake_minimum_required(VERSION 3.25)
project(parley_bench_against LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
add_subdirectory(${PARLEY_SOURCE} parley)

add_executable(bench-client ../client.cpp ../call_workloads.cpp ../other_workloads.cpp)
target_link_libraries(bench-client PRIVATE parley::parley)
target_link_options(bench-client PRIVATE LINKER:--gc-sections,--as-needed)

cmake_minimum_required(VERSION 3.22)
project(trilume VERSION 0.1.0 LANGUAGES CXX)

set(TRILUME_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (where nvcc is found)")
option(TRILUME_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TRILUME_BENCHMARKS "Build the benchmarks" OFF)
option(TRILUME_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRILUME_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/sources.cmake)

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(PNG REQUIRED)

add_library(trilume STATIC)
add_library(trilume::trilume ALIAS trilume)
target_compile_features(trilume PUBLIC cxx_std_20)
target_include_directories(trilume PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(trilume PRIVATE $<BUILD_INTERFACE:trilume_internal>
                                      Threads::Threads TBB::tbb fmt::fmt PNG::PNG)

foreach(module core mesh io spatial render)
  include(src/${module}/sources.cmake)
endforeach()

add_subdirectory(cli)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
if(TRILUME_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TRILUME_BENCHMARKS)
  add_subdirectory(bench)
endif()

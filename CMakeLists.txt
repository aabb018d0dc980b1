cmake_minimum_required(VERSION 3.22)
project(trilume VERSION 0.1.0 LANGUAGES CXX)

set(TRILUME_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO (where nvcc is found)")
option(TRILUME_PYTHON "Build the Python module; pip turns this on" OFF)
option(TRILUME_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TRILUME_BENCHMARKS "Build the benchmarks" OFF)
option(TRILUME_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRILUME_FUZZ "Build the libFuzzer targets; needs Clang and TRILUME_SANITIZE" OFF)
option(TRILUME_UNITY "Compile the files of each folder together" ON)
option(TRILUME_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/sources.cmake)
include(cmake/dependencies.cmake)

# The library is shared, so that the command and the Python module use one copy of the kernels, and
# so that a program needs neither nvcc nor the development files of what it links.
add_library(trilume SHARED)
add_library(trilume::trilume ALIAS trilume)
set_target_properties(trilume PROPERTIES DEFINE_SYMBOL "")
target_compile_features(trilume PUBLIC cxx_std_20)
target_include_directories(trilume PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
foreach(library trilume_internal Threads::Threads ${CMAKE_DL_LIBS} fmt::fmt PNG::PNG JPEG::JPEG ZLIB::ZLIB
                PkgConfig::ISAL ${LZF_LIBRARY} nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
                PkgConfig::YAML PkgConfig::ZIP pugixml::pugixml Iconv::Iconv Eigen3::Eigen
                draco::draco meshoptimizer::meshoptimizer PkgConfig::WEBP PkgConfig::TIFF PkgConfig::EXR)
  target_link_libraries(trilume PRIVATE $<BUILD_INTERFACE:${library}>)
endforeach()
target_include_directories(trilume SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
# Eigen must not bring in its few LGPL parts.
target_compile_definitions(trilume PRIVATE EIGEN_MPL2_ONLY)
# Compressed, the kernels take a third of the room.
target_compile_options(trilume PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
target_compile_definitions(trilume PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:TRILUME_GPU_CODE="${TRILUME_GPU_CODE}">)
# Its CUDA runtime stays its own, whatever other one the process has.
target_link_options(trilume PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
# Its worker threads never end, so it must not be unloaded.
target_link_options(trilume PRIVATE LINKER:-z,nodelete)

trilume_sources(trilume src EXCEPT /assimp/program/)
include(cmake/assimp.cmake)

add_subdirectory(cli)
if(TRILUME_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(examples)
endif()
if(TRILUME_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TRILUME_TESTS OR TRILUME_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(TRILUME_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(PROJECT_IS_TOP_LEVEL AND TRILUME_TESTS AND TRILUME_BENCHMARKS)
  include(cmake/bundle.cmake)
endif()

# Finds the compilers and defines `trilume_internal`: the flags and include path that the library,
# its tests and its benchmarks share.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(TRILUME_WITH_CUDA OFF)
if(TRILUME_CUDA)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    # The toolkit's installer leaves nvcc off the path.
    find_program(TRILUME_NVCC nvcc PATHS $ENV{CUDA_HOME}/bin /usr/local/cuda/bin)
    execute_process(COMMAND ${TRILUME_NVCC} --version OUTPUT_VARIABLE nvcc_version)
    # C++20 needs CUDA 12.
    if(nvcc_version MATCHES "release (1[2-9]|[2-9][0-9])\\.")
      set(CMAKE_CUDA_COMPILER ${TRILUME_NVCC} CACHE FILEPATH "The CUDA compiler" FORCE)
    endif()
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX} OR NOT TRILUME_CUDA STREQUAL "AUTO")
    set(TRILUME_WITH_CUDA ON)
  endif()
endif()

if(TRILUME_WITH_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/gpu_architectures.cmake)
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING
      "GPU architectures to compile for; if empty, this machine's")
  set(nvcc "${CMAKE_CUDA_COMPILER}")
  if(NOT nvcc)
    separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
  endif()
  choose_gpu_architectures(CMAKE_CUDA_ARCHITECTURES "${nvcc}" "${CMAKE_CUDA_ARCHITECTURES}")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " TRILUME_GPU_CODE)
  enable_language(CUDA)
  # CMake before 3.25.2 does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  set(CMAKE_CUDA_STANDARD 20)
  # With the static runtime a program starts on a machine that has no driver.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
endif()
message(STATUS "Trilume: CUDA back end ${TRILUME_WITH_CUDA}")

add_library(trilume_internal INTERFACE)
target_include_directories(trilume_internal INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(trilume_internal INTERFACE
  TRILUME_WITH_CUDA=$<BOOL:${TRILUME_WITH_CUDA}> TRILUME_VERSION="${PROJECT_VERSION}")

# Neither compiler may fuse a multiply and an add by itself: both devices must round alike.
# --expt-relaxed-constexpr stays off, because it can miscompile without a warning.
# g++ takes a .cpp file in a unity build for a header, whose anonymous types it would warn of.
set(host_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers
               $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
               -fno-math-errno -ffp-contract=off)
set(cuda_flags --fmad=false -Xcompiler=-fno-math-errno,-ffp-contract=off)
if(TRILUME_WERROR)
  list(APPEND host_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings)
endif()
target_compile_options(trilume_internal INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

if(TRILUME_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-fno-omit-frame-pointer>")
  add_link_options(${sanitizers})
endif()

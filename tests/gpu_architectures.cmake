# Checks the choice of GPU architectures, with stand-ins for nvcc and nvidia-smi.

cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/gpu_architectures.cmake)

set(programs ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
set(ENV{PATH} "${programs}:$ENV{PATH}")
function(stand_in name output)
  file(WRITE ${programs}/${name} "#!/bin/sh\nprintf '${output}'\n")
  file(CHMOD ${programs}/${name} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

function(expect gpus wanted expected)
  stand_in(nvidia-smi "${gpus}")
  choose_gpu_architectures(chosen nvcc "${wanted}")
  if(NOT chosen STREQUAL expected)
    message(FATAL_ERROR "Expected ${expected}, and got ${chosen}.")
  endif()
endfunction()

stand_in(nvcc "compute_75\\ncompute_80\\ncompute_86\\ncompute_100\\ncompute_90\\n")
expect("6.1\\n8.6\\n8.6\\n" "" "86")
expect("12.0\\n" "native" "75-virtual;90-real")
expect("" "" "75-virtual;90-real")
expect("8.6\\n" "70-real;80-real;90a" "80-real;90a")
expect("" "all-major" "75-real;80-real;90-real;100")
message("All choices are right.")

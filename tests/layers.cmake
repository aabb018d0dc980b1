# Checks the shape of the source that docs/architecture.md describes. Run it with:
# cmake -DROOT=<the repository> -P layers.cmake

cmake_minimum_required(VERSION 3.22)

# A module may include only those of earlier layers.
set(layers "core" "image linalg" "mesh" "model" "io spatial" "render video volume" "track"
           "photon softbody" "vision" "ar" "pipeline" "cli python")

# The front ends include these private headers, and otherwise only the library's public ones.
set(front_end_headers
  core/cuda/queue.h
  core/function_ref.h
  core/math/bits.h
  core/parallel/strided.h
  core/require.h
  core/text.h
  image/pixels.h
  io/file/output_file.h
  io/table/column_chooser.h
)

set(most_files_in_a_folder 45)

set(depth 0)
foreach(layer IN LISTS layers)
  separate_arguments(layer)
  foreach(module IN LISTS layer)
    set(layer_${module} ${depth})
  endforeach()
  math(EXPR depth "${depth} + 1")
endforeach()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/src/* ${ROOT}/include/* ${ROOT}/cli/* ${ROOT}/python/src/*)
if(NOT files)
  message(FATAL_ERROR "no sources under ${ROOT}")
endif()
foreach(file IN LISTS files)
  get_filename_component(folder ${file} DIRECTORY)
  list(APPEND files_in_${folder} ${file})
  list(LENGTH files_in_${folder} count)
  if(count GREATER most_files_in_a_folder)
    message(SEND_ERROR "${file}: ${folder} has over ${most_files_in_a_folder} files, so split it")
  endif()

  string(REGEX REPLACE "^(src/|include/trilume/)?([a-z]+)/.*" "\\2" module ${file})
  if(NOT DEFINED layer_${module})
    message(SEND_ERROR "${file}: its module has no layer")
    continue()
  endif()
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include ")
  foreach(line IN LISTS includes)
    if(file MATCHES "^include/" AND NOT line MATCHES "^#include (<[a-z_]+>|\"trilume/)")
      message(SEND_ERROR "${file}: a public header cannot have ${line}")
    endif()
    string(REGEX REPLACE "^#include .([^\">]*).*" "\\1" header "${line}")
    if(header MATCHES "\\.\\./")
      message(SEND_ERROR "${file}: name ${header} from the top of its include path")
    elseif(file MATCHES "^(cli|python)/")
      if(EXISTS ${ROOT}/src/${header} AND NOT header IN_LIST front_end_headers)
        message(SEND_ERROR "${file}: a front end cannot include the private header ${header}")
      endif()
    elseif(line MATCHES "^#include \"(trilume/)?([a-z]+)/")
      set(used ${CMAKE_MATCH_2})
      if(NOT used STREQUAL module AND NOT layer_${used} LESS layer_${module})
        message(SEND_ERROR "${file}: ${module} is not above ${used}, so it cannot have ${line}")
      endif()
    endif()
  endforeach()
endforeach()

# Two kernel bodies of one name would link as one, silently.
file(GLOB_RECURSE headers ${ROOT}/src/*_kernels.h)
foreach(header IN LISTS headers)
  file(STRINGS ${header} lines REGEX "^TRILUME_(KERNEL|REDUCTION)\\(.*\\)")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "\\(.*\\)" body "${line}")
    if(NOT body)
      continue()
    endif()
    string(MD5 key "${body}")
    if(DEFINED seen_${key})
      message(SEND_ERROR "${header} and ${seen_${key}} both have the kernel ${body}")
    endif()
    set(seen_${key} ${header})
  endforeach()
endforeach()

# trilume_sources(<target> <folder> [EXCEPT <regex>]) adds every source in a folder and below it.
#
#   x.cpp        is compiled by the host compiler
#   x.cu         is compiled by nvcc, and left out of a build without CUDA
#   x_kernels.h  holds kernel bodies (see src/core/parallel/kernel.h). The host compiler meets them
#                where they are included, and nvcc gets them through a generated file.
#
# Most of the time that a small file takes goes on its headers, so a folder's .cpp files are compiled
# as one unit, and its kernel bodies as another. Names in anonymous namespaces must therefore differ
# within a folder. With TRILUME_UNITY off, each file is a unit of its own.
function(trilume_sources target top)
  cmake_parse_arguments(PARSE_ARGV 2 given "" EXCEPT "")
  get_filename_component(top ${top} ABSOLUTE)
  set(patterns ${top}/*.cpp)
  if(TRILUME_WITH_CUDA)
    list(APPEND patterns ${top}/*.cu ${top}/*_kernels.h)
  endif()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  if(given_EXCEPT)
    list(FILTER files EXCLUDE REGEX ${given_EXCEPT})
  endif()

  set(units)
  foreach(file IN LISTS files)
    set(unit ${file})
    if(TRILUME_UNITY AND NOT file MATCHES "\\.cu$")
      get_filename_component(unit ${file} DIRECTORY)
    endif()
    if(file MATCHES "\\.cpp$")
      set(unit ${PROJECT_BINARY_DIR}/units/${unit}.cpp)
    else()
      set(unit ${PROJECT_BINARY_DIR}/units/${unit}.cu)
    endif()
    # A relative path lets ccache share the result between checkouts.
    get_filename_component(folder ${unit} DIRECTORY)
    file(RELATIVE_PATH included ${folder} ${PROJECT_SOURCE_DIR}/${file})
    string(MD5 key ${unit})
    string(APPEND text_${key} "#include \"${included}\"\n")
    list(APPEND units ${unit})
  endforeach()

  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    string(MD5 key ${unit})
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text_${key}}" @ONLY)
    # Tests spend little time in these, which build far faster under the sanitizers this way.
    if(TRILUME_SANITIZE AND unit MATCHES "/units/src/(pipeline|model|io/mesh/|[a-z]+/files)")
      set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS -Og)
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${units})
endfunction()

# trilume_sources(<target> <file>...) adds files that lie beside the calling list file.
#
#   x.cpp        is compiled by the host compiler
#   x.cu         is compiled by nvcc, and left out of a build without CUDA
#   x_kernels.h  holds kernel bodies (see src/core/kernel.h). The host compiler meets them where
#                they are included; nvcc gets a generated one-line file.
function(trilume_sources target)
  foreach(name IN LISTS ARGN)
    set(path ${CMAKE_CURRENT_LIST_DIR}/${name})
    if(name MATCHES "\\.cpp$")
      target_sources(${target} PRIVATE ${path})
    elseif(NOT name MATCHES "(\\.cu|_kernels\\.h)$")
      message(FATAL_ERROR "trilume_sources: ${name} is not a .cpp, .cu or _kernels.h file")
    elseif(TRILUME_WITH_CUDA AND name MATCHES "\\.cu$")
      target_sources(${target} PRIVATE ${path})
    elseif(TRILUME_WITH_CUDA)
      file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${path})
      set(unit ${PROJECT_BINARY_DIR}/kernels/${relative}.cu)
      # A relative path lets ccache share the result between checkouts.
      get_filename_component(folder ${unit} DIRECTORY)
      file(RELATIVE_PATH header ${folder} ${path})
      file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"${header}\"\n")
      target_sources(${target} PRIVATE ${unit})
    endif()
  endforeach()
endfunction()

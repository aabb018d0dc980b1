# trilume-assimp, the only part of Trilume that links assimp. The library runs it for FBX and COLLADA,
# and looks for it in its own folder, so it is built and installed there.

add_executable(trilume_assimp)
trilume_sources(trilume_assimp src/io/mesh/assimp/program)
set_target_properties(trilume_assimp PROPERTIES OUTPUT_NAME trilume-assimp
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(trilume_assimp PRIVATE include)
target_link_libraries(trilume_assimp PRIVATE trilume_internal assimp::assimp Eigen3::Eigen ZLIB::ZLIB)
target_compile_definitions(trilume_assimp PRIVATE EIGEN_MPL2_ONLY)
add_dependencies(trilume trilume_assimp)
if(TRILUME_SANITIZE)
  # AddressSanitizer cannot work under the program's limit on memory. The vptr check needs a pipe,
  # which the program may not open.
  target_compile_options(trilume_assimp PRIVATE -fno-sanitize=address,vptr)
  target_link_options(trilume_assimp PRIVATE -fno-sanitize=address)
endif()

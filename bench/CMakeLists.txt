find_package(tinyobjloader REQUIRED)
find_package(embree NAMES embree embree3 embree4 REQUIRED)

add_executable(trilume_bench)
trilume_sources(trilume_bench .)
target_link_libraries(trilume_bench PRIVATE trilume trilume_internal fmt::fmt embree
                      tinyobjloader::tinyobjloader meshoptimizer::meshoptimizer)
# Results are read back as the tests read them, and both use the same generated inputs.
foreach(name npz_reader poster scenery scratch_folder tank)
  target_sources(trilume_bench PRIVATE ../tests/support/${name}.cpp)
endforeach()
target_include_directories(trilume_bench PRIVATE ../tests)
target_link_libraries(trilume_bench PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
add_dependencies(trilume_bench trilume_cli)

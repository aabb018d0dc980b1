find_package(GTest REQUIRED)

# One executable, because each one carries its own copy of the CUDA runtime.
add_executable(trilume_tests)
target_include_directories(trilume_tests PRIVATE .)
target_link_libraries(trilume_tests PRIVATE trilume trilume_internal fmt::fmt PNG::PNG JPEG::JPEG ZLIB::ZLIB
                      nlohmann_json::nlohmann_json draco::draco meshoptimizer::meshoptimizer
                      GTest::gmock GTest::gtest_main)
# Tests spend their time in the library, and compile twice as fast this way.
target_compile_options(trilume_tests PRIVATE
                       $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${TRILUME_SANITIZE}>,-Og,-O1>>)

trilume_sources(trilume_tests . EXCEPT ^tests/fuzz/)

# The tests find the command beside them, and their files in ../share, in a bundle too.
add_dependencies(trilume_tests trilume_cli)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/io/cases ${PROJECT_BINARY_DIR}/share/cases SYMBOLIC)

# Each test is listed by itself, so that those that need a GPU show as skipped where there is none.
include(GoogleTest)
gtest_discover_tests(trilume_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
# The CPU's vector loops, at the widths of other CPUs.
foreach(lanes 1 8)
  add_test(NAME lanes_${lanes} COMMAND trilume_tests
           --gtest_filter=On/ImageFilter*cpu:On/ImageGeometry*cpu:On/Matmul*cpu:On/Corner*cpu:On/Tracking.*Every*cpu:On/Tracking.*Zoom*cpu:On/SoftMotion.Damping*cpu:On/SoftInelastic.AHardening*cpu)
  set_tests_properties(lanes_${lanes} PROPERTIES ENVIRONMENT TRILUME_LANES=${lanes})
endforeach()
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
add_test(NAME gpu_architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_architectures.cmake)
set_tests_properties(gpu_architectures PROPERTIES PASS_REGULAR_EXPRESSION
                     "Leaving out sm_61.*Leaving out sm_120.*Leaving out sm_70.*All choices are right")
add_test(NAME example COMMAND render_depth ${CMAKE_CURRENT_SOURCE_DIR}/io/cases/12_concave_quad.obj
                              example.png example.npy)
add_test(NAME query_example COMMAND scan_and_measure ${CMAKE_CURRENT_SOURCE_DIR}/io/cases/12_concave_quad.obj)
set_tests_properties(query_example PROPERTIES PASS_REGULAR_EXPRESSION "^[1-9][0-9]* of 65536 rays hit.*\n0 of 10000")
# By solid angle, the first sensor detects 2,525 photons, less the 1% that the water absorbs.
add_test(NAME photon_example COMMAND count_photons)
set_tests_properties(photon_example PROPERTIES PASS_REGULAR_EXPRESSION "^2[3-6][0-9][0-9]\n")
add_test(NAME track_example COMMAND track_clip example.png tracks.jpg)
set_tests_properties(example PROPERTIES FIXTURES_SETUP picture)
set_tests_properties(track_example PROPERTIES FIXTURES_REQUIRED picture
                     PASS_REGULAR_EXPRESSION "^0 s: [1-9][0-9]* tracks, which moved 0 px\n$")
# A picture is found in itself, as far away as the guessed focal length puts 0.2 m.
add_test(NAME ar_example COMMAND live_ar ${PROJECT_SOURCE_DIR}/docs/tracks.jpg
                                 ${PROJECT_SOURCE_DIR}/docs/tracks.jpg example.y4m)
set_tests_properties(ar_example PROPERTIES PASS_REGULAR_EXPRESSION "^0 s: 0.18 m away\n$")
add_test(NAME manual_snippets COMMAND manual_snippets)

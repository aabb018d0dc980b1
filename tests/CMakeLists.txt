find_package(GTest REQUIRED)

# One executable, because each one carries its own copy of the CUDA runtime.
add_executable(trilume_tests)
target_include_directories(trilume_tests PRIVATE .)
target_link_libraries(trilume_tests PRIVATE trilume trilume_internal fmt::fmt PNG::PNG
                                            GTest::gmock GTest::gtest_main)
# Tests spend their time in the library, and compile twice as fast this way.
target_compile_options(trilume_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)

foreach(module support core mesh io spatial render)
  include(${module}/sources.cmake)
endforeach()

add_test(NAME library COMMAND trilume_tests)

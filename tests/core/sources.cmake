trilume_sources(trilume_tests
  context_test.cpp
  example_kernels.h
  matrix_test.cpp
  parallel_test.cpp
  portable_math_test.cpp
)

trilume_sources(trilume_tests
  matmul_test.cpp
)

trilume_sources(trilume_tests
  mtl_test.cpp
)

trilume_sources(trilume_tests
  check_test.cpp
  indexing_test.cpp
  measure_test.cpp
  normals_test.cpp
  transform_test.cpp
  triangulate_test.cpp
)

trilume_sources(trilume_tests
  filter_test.cpp
  geometry_test.cpp
)

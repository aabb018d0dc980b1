trilume_sources(trilume_tests
  point_surface_test.cpp
)

trilume_sources(trilume_tests
  raycast_test.cpp
  sample_test.cpp
)

trilume_sources(trilume_tests
  corners_test.cpp
  tracker_test.cpp
)

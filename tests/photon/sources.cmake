trilume_sources(trilume_tests
  bulk_test.cpp
  detector_test.cpp
  source_test.cpp
  surface_test.cpp
  transport_test.cpp
)

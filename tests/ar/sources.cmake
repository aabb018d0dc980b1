trilume_sources(trilume_tests
  calibration_test.cpp
  overlay_test.cpp
  soft_model_test.cpp
  tracking_test.cpp
)

trilume_sources(trilume_tests
  ray_bundle_test.cpp
  render_test.cpp
)

trilume_sources(trilume_tests
  color_test.cpp
  ray_bundle_test.cpp
  render_test.cpp
  surfels_test.cpp
  views_test.cpp
)

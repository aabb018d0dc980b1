trilume_sources(trilume_tests
  render_test.cpp
)

trilume_sources(trilume_tests
  command_test.cpp
  each_test.cpp
  image_commands_test.cpp
  photons_command_test.cpp
  query_test.cpp
  render_command_test.cpp
)

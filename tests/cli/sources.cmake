trilume_sources(trilume_tests
  command_test.cpp
  each_test.cpp
  query_test.cpp
)

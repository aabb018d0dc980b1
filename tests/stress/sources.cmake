trilume_sources(trilume_tests
  chores.cpp
  library_test.cpp
  outputs_test.cpp
)

trilume_sources(trilume_tests
  device_test.cpp
  mesh_file_test.cpp
  npz_reader.cpp
  picture_files.cpp
  scratch_folder.cpp
  shapes.cpp
)

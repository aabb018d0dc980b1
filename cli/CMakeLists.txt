add_executable(trilume_cli
  ar.cpp
  batch.cpp
  camera_file.cpp
  camera_flags.cpp
  colors.cpp
  convert.cpp
  devices.cpp
  distance.cpp
  distance_points.cpp
  filter.cpp
  info.cpp
  job.cpp
  main.cpp
  manifest.cpp
  merge.cpp
  model_list.cpp
  normalize.cpp
  photon_pictures.cpp
  photon_summary.cpp
  photons.cpp
  progress_bar.cpp
  query.cpp
  raycast.cpp
  render.cpp
  render_outputs.cpp
  render_request.cpp
  simulate.cpp
  track.cpp
  values.cpp
  video_input.cpp
)
set_target_properties(trilume_cli PROPERTIES OUTPUT_NAME trilume)
target_link_libraries(trilume_cli PRIVATE trilume trilume_internal fmt::fmt CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
# The command spends its time in the library, and compiles twice as fast this way.
target_compile_options(trilume_cli PRIVATE -O1)

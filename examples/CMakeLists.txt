foreach(name write_knot render_depth scan_and_measure count_photons track_clip live_ar
             manual_snippets)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE trilume::trilume)
endforeach()

trilume_sources(trilume_tests
  ffmpeg_test.cpp
  frames_test.cpp
)

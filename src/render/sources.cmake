trilume_sources(trilume
  camera.cpp
  maps_kernels.h
  picture_kernels.h
  render.cpp
  studio.cpp
  surface.cpp
)

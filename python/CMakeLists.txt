# The wheel: the module, with the library and the command beside it.

set(TRILUME_NOTICES "" CACHE PATH "A folder of the licences of the libraries that a wheel will carry")

find_package(nanobind 3 CONFIG REQUIRED)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS
  src/arrays.cpp
  src/bind_ar.cpp
  src/bind_core.cpp
  src/bind_detector.cpp
  src/bind_filters.cpp
  src/bind_image.cpp
  src/bind_matmul.cpp
  src/bind_mesh.cpp
  src/bind_photon_analysis.cpp
  src/bind_photons.cpp
  src/bind_points.cpp
  src/bind_rays.cpp
  src/bind_render.cpp
  src/bind_scene.cpp
  src/bind_shapes.cpp
  src/bind_soft_bodies.cpp
  src/bind_tracking.cpp
  src/bind_video.cpp
  src/call.cpp
  src/dlpack.cpp
  src/errors.cpp
  src/images.cpp
  src/materials.cpp
  src/mesh_fields.cpp
  src/module.cpp
  src/options.cpp
  src/photon_optics.cpp
  src/photon_sources.cpp
  src/python_side.cpp
  src/runtime.cpp
  src/soft_world.cpp
  src/tensor.cpp
)
target_link_libraries(_core PRIVATE trilume trilume_internal fmt::fmt)

set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(trilume_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(_core trilume trilume_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION trilume)
install(TARGETS trilume trilume_cli LIBRARY DESTINATION trilume/lib RUNTIME DESTINATION trilume/bin)
install(FILES _trilume_command.py DESTINATION .)
if(TRILUME_NOTICES)
  install(DIRECTORY ${TRILUME_NOTICES}/ DESTINATION trilume/notices)
endif()

#include "trilume/core/version.h"
#include "trilume/io/output_file.h"

#include "bindings/bindings.h"

NB_MODULE(_core, module) {
  using namespace trilume::python;
  // Other libraries hold arrays to the very end of the process.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& error, void*) {
    const nb::object exception = to_exception(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  });
  // After an uncaught KeyboardInterrupt, Python ends by a signal, while daemon threads still write.
  Py_AtExit(trilume::remove_temporary_files);
  module.attr("version") = trilume::version();
  module.def("set_hooks", set_hooks);
  bind_core(module);
  bind_mesh(module);
  bind_scene(module);
  bind_model(module);
  bind_model_files(module);
  bind_rays(module);
  bind_points(module);
  bind_render(module);
  bind_pipeline(module);
  bind_image(module);
  bind_filters(module);
  bind_matmul(module);
  bind_video(module);
  bind_tracking(module);
  bind_shapes(module);
  bind_detector(module);
  bind_photons(module);
  bind_photon_analysis(module);
  bind_soft_bodies(module);
  bind_ar(module);
}

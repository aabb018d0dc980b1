// Binds devices, memory, arrays and matrices.

#include <nanobind/stl/map.h>

#include "trilume/core/camera.h"

#include "bindings/bindings.h"
#include "support/dlpack.h"
#include "support/gil.h"
#include "support/runtime.h"

namespace trilume::python {
namespace {

nb::object text_or_none(std::string_view text) {
  return text.empty() ? nb::none() : nb::object(to_text(text));
}

PackageObject<"DeviceList"> describe_devices() {
  DeviceList list;
  {
    const WithoutGil released;
    list = list_devices();
  }
  nb::list devices;
  for (const DeviceInfo& info : list.devices) {
    devices.append(construct<"DeviceInfo">(
        "name"_a = info.device.name(), "model"_a = to_text(info.model),
        "memory_bytes"_a = info.memory_bytes, "processors"_a = info.processors,
        "compute_capability"_a = text_or_none(info.compute_capability),
        "problem"_a = text_or_none(info.problem)));
  }
  return construct<"DeviceList">("devices"_a = nb::tuple(devices), "cuda_built"_a = list.cuda_built,
                                 "cuda_problem"_a = text_or_none(list.cuda_problem));
}

void configure(const nb::kwargs& values) {
  Runtime& runtime = Runtime::get();
  runtime.configure(options_from("configure", values, runtime.settings()));
}

PackageObject<"MemoryUsage"> memory_usage(nb::handle name, bool reset_peak) {
  const Device device = device_of(name);
  MemoryUsage total;
  for (const auto& context : Runtime::get().idle_contexts()) {
    if (context->device() != device) continue;
    total.current_bytes += context->memory_usage().current_bytes;
    total.peak_bytes += context->memory_usage().peak_bytes;
    if (reset_peak) context->reset_peak_memory();
  }
  return construct<"MemoryUsage">("current_bytes"_a = total.current_bytes,
                                  "peak_bytes"_a = total.peak_bytes);
}

void release_cached_memory() {
  Runtime& runtime = Runtime::get();
  for (const auto& context : runtime.idle_contexts()) {
    runtime.free_retired(*context);
    context->release_cached_memory();
  }
}

/// Shares any library's array, or copies it if it must. It stays on its device unless one is named.
Tensor as_tensor(nb::handle object, nb::handle device, std::string_view function,
                 std::string_view name) {
  Call finding(function, Device::cpu());
  Given given = borrow(finding, object, name);
  finding.run([](Context&) {});
  if (given.tensor.storage->bytes == 0) given.tensor.storage->is_shared = true;
  Call call(function, device.is_none() ? given.tensor.device() : device_of(device));
  const bool numpy_lacks_type = given.tensor.type.kind == NumberType::Kind::bfloat;
  const NumberType type = numpy_lacks_type ? number_type<float> : given.tensor.type;
  Tensor tensor = conform(call, given, type, given.tensor.shape, type.bytes);
  tensor.has_alpha = given.tensor.has_alpha;
  return tensor;
}

Tensor copy_tensor(const Tensor& tensor, nb::handle device) {
  Call call("copy", device_of(device));
  if (tensor.storage->is_shared) call.wait_for(tensor.device());
  Tensor copied = copy_of(call, tensor);
  copied.has_alpha = tensor.has_alpha;
  return copied;
}

void bind_tensor(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("shape",
                   [](const Tensor& t) -> TupleOf<Index> { return nb::tuple(nb::cast(t.shape)); })
      .def_prop_ro("dtype", [](const Tensor& t) { return name_of(t.type); })
      .def_prop_ro("device", [](const Tensor& t) { return t.device().name(); })
      .def_prop_ro("address",
                   [](const Tensor& t) { return reinterpret_cast<std::uintptr_t>(t.data); })
      .def_ro("is_read_only", &Tensor::is_read_only)
      .def_rw("has_alpha", &Tensor::has_alpha)
      .def("read_only",
           [](Tensor t) {
             t.is_read_only = true;
             return t;
           })
      .def("share", [](const Tensor& t) { t.storage->share(); })
      .def("copy", copy_tensor)
      .def("capsule", export_dlpack)
      .def("dlpack_device", [](const Tensor& t) { return dlpack_device(t.device()); });
  module.def("as_tensor", as_tensor, "object"_a.none(), "device"_a.none(), "function"_a, "name"_a);
}

std::map<std::string, double> split_intrinsics(const CameraMatrix& k, std::string_view name) {
  Camera camera;
  camera.set_intrinsics(k, name);
  return {{"fx", camera.fx}, {"fy", camera.fy}, {"cx", camera.cx}, {"cy", camera.cy}};
}

template <Matrix4 (*make)(Vec3d)>
void bind_matrix(nb::module_& module, const char* function, const char* name) {
  module.def(
      function, [=](nb::handle value) { return make(value_of<Vec3d>(value, {function, name})); },
      "value"_a.none());
}

}  // namespace

void bind_core(nb::module_& module) {
  module.def("list_devices", describe_devices);
  module.def("device_name", [](nb::handle device) { return device_of(device).name(); });
  module.def("configure", configure);
  module.def("memory_usage", memory_usage);
  module.def("release_cached_memory", release_cached_memory);
  module.def("start_afresh", Runtime::start_afresh);
  module.def("split_intrinsics", split_intrinsics, "k"_a, "name"_a);
  bind_tensor(module);
  bind_matrix<Matrix4::translation>(module, "translation", "offset");
  bind_matrix<Matrix4::scaling>(module, "scaling", "factors");
  bind_matrix<Matrix4::rotation>(module, "rotation", "degrees");
}

}  // namespace trilume::python

// Binds the meshes of simple solids.

#include "trilume/mesh/shapes.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

/// Binds a shape as a function of a device and of keywords, which `names` gives in the order of the
/// parameters of `make`.
template <class... Parameters>
void bind_shape(nb::module_& module, const char* shape, Mesh (*make)(Context&, Parameters...),
                const std::array<const char*, sizeof...(Parameters)>& names) {
  module.def(shape, [=](nb::handle device, const nb::kwargs& values) {
    Call call(shape, device_of(device));
    Options keywords(shape, values);
    auto name = names.begin();
    const auto read_next = [&](auto& target) {
      read_value(keywords.find(*name), call.argument(*name), target);
      ++name;
    };
    std::tuple<std::remove_cvref_t<Parameters>...> arguments;
    std::apply([&](auto&... each) { (read_next(each), ...); }, arguments);
    return call.run([&](Context& context) {
      Mesh mesh =
          std::apply([&](const auto&... each) { return make(context, each...); }, arguments);
      return make_handle(std::move(mesh), call.device());
    });
  });
}

}  // namespace

void bind_shapes(nb::module_& module) {
  bind_shape(module, "box", make_box, {"size"});
  bind_shape(module, "sphere", make_sphere, {"radius", "segments", "rings"});
  bind_shape(module, "icosphere", make_icosphere, {"radius", "subdivisions"});
  bind_shape(module, "cylinder", make_cylinder, {"radius", "height", "segments"});
  bind_shape(module, "cone", make_cone, {"radius", "height", "top_radius", "segments"});
  bind_shape(module, "torus", make_torus, {"radius", "tube_radius", "segments", "tube_segments"});
  bind_shape(module, "revolve", revolve, {"profile", "segments"});
  bind_shape(module, "extrude", extrude, {"polygon", "height", "taper"});
}

}  // namespace trilume::python

#include "trilume/mesh/shapes.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

/// Binds a shape as a function of a device, and of a dict with its arguments in their order.
template <class... Arguments>
void bind_shape(nb::module_& module, const char* name, Mesh (*make)(Context&, Arguments...)) {
  module.def(name, [=](nb::handle device, const nb::kwargs& values) {
    Call call(name, device_of(device));
    auto entry = values.begin();
    const auto next = [&]<class Value>(Value& target) {
      read_value((*entry).second, call.argument(from_text((*entry).first)), target);
      ++entry;
    };
    std::tuple<std::remove_cvref_t<Arguments>...> arguments;
    std::apply([&](auto&... each) { (next(each), ...); }, arguments);
    return call.run([&](Context& context) {
      Mesh mesh =
          std::apply([&](const auto&... each) { return make(context, each...); }, arguments);
      return MeshHandle{std::make_shared<Mesh>(std::move(mesh)), call.device()};
    });
  });
}

}  // namespace

void bind_shapes(nb::module_& module) {
  bind_shape(module, "box", make_box);
  bind_shape(module, "sphere", make_sphere);
  bind_shape(module, "icosphere", make_icosphere);
  bind_shape(module, "cylinder", make_cylinder);
  bind_shape(module, "cone", make_cone);
  bind_shape(module, "torus", make_torus);
  bind_shape(module, "revolve", revolve);
  bind_shape(module, "extrude", extrude);
}

}  // namespace trilume::python

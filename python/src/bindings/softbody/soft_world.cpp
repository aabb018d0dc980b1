#include "bindings/softbody/soft_world.h"

namespace trilume::python {
namespace {

std::shared_ptr<Mesh> copy_of(Call& call, const Mesh& mesh) {
  call.wait_for(call.device());
  return call.run(
      [&](Context& context) { return std::make_shared<Mesh>(to_device(context, mesh)); });
}

}  // namespace

void SoftValues::operator()(nb::handle value, const Argument& argument,
                            softbody::Material& material) const {
  if (!nb::isinstance<nb::str>(value)) return read_record(value, argument, material);
  material = softbody::preset(from_text(value));
}

void SoftValues::operator()(nb::handle value, const Argument& argument,
                            std::array<bool, 3>& axes) const {
  const auto read =
      nb::isinstance<nb::str>(value) ? softbody::axes_from_text(from_text(value)) : std::nullopt;
  if (!read) argument.refuse("those that are held, as in 'xz'", value);
  axes = *read;
}

void SoftValues::operator()(nb::handle value, const Argument& argument,
                            std::shared_ptr<const Mesh>& mesh) const {
  const bool is_model = nb::isinstance(value, PackageClass<"Model">::get());
  if (!is_model && !nb::isinstance(value, PackageClass<"Mesh">::get()))
    argument.refuse("a Mesh or a Model", value);
  const nb::object whole = is_model ? value.attr("flatten")() : nb::borrow(value);
  const nb::object here = whole.attr("to")(call.device().name()).attr("_native");
  mesh = copy_of(call, *nb::cast<const MeshHandle&>(here).mesh);
}

nb::object SoftValues::operator()(const std::array<bool, 3>& axes) const {
  return to_text(fmt::format("{}{}{}", axes[0] ? "x" : "", axes[1] ? "y" : "", axes[2] ? "z" : ""));
}

nb::object SoftValues::operator()(const std::shared_ptr<const Mesh>& mesh) const {
  return PackageClass<"Mesh">::get().attr("_wrap")(MeshHandle{copy_of(call, *mesh), call.device()});
}

nb::object SoftValues::operator()(const softbody::FilmOptions& film) const {
  nb::dict set;
  for (const auto [name, value] : to_record(film)) {
    if (!value.is_none()) set[name] = value;
  }
  return set;
}

}  // namespace trilume::python

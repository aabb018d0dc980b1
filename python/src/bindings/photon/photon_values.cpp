#include "bindings/photon/photon_values.h"

#include <map>

#include "core/require.h"

namespace trilume::python {
namespace {

using namespace photon;

/// Reads whichever of the variant's alternatives has the object's class.
template <class... Kinds>
void read_alternative(nb::handle object, const Argument& argument, std::variant<Kinds...>& target) {
  const auto read_as = [&]<class Kind>(std::type_identity<Kind>) {
    const bool matches = nb::isinstance(object, PackageClass<class_name<Kind>>::get());
    if (matches) read_optics(object, argument.function, target.template emplace<Kind>());
    return matches;
  };
  if (!(read_as(std::type_identity<Kinds>{}) || ...))
    argument.refuse("one of trilume.photon", object);
}

/// Reads a source's arrays, of which one with a single value serves for all rows.
template <class Arrays>
void read_arrays(Call& call, nb::handle object, Arrays& source) {
  const auto for_each_array = [&](const auto& visit) {
    for_each_option(source, OptionUse::keyword, [&]<class T>(T& member, const Option& option) {
      if constexpr (trilume::detail::is_instance<T, View>) visit(option.name, member);
    });
  };
  std::map<std::string_view, Given> given;
  Index count = 1;
  for_each_array([&]<class T>(std::string_view name, View<const T>& /*view*/) {
    const nb::object value = nb::getattr(object, to_text(name));
    if (value.is_none()) return;
    const Shape rows = given.emplace(name, borrow(call, value, name))
                           .first->second.rows(call, ElementTraits<T>::shape());
    if (count == 1 && !rows.empty()) count = rows.back();
  });
  const auto tensors = std::make_shared<std::vector<Tensor>>();
  for_each_array([&]<class T>(std::string_view name, View<const T>& view) {
    if (given.contains(name))
      view =
          tensors->emplace_back(conform<T>(call, given.at(name), {count})).template view<const T>();
  });
  source.owner = tensors;
}

/// Makes the Python values of a source's members, in the forms that a caller would write.
struct SourceWriter {
  std::shared_ptr<const void> owner;

  nb::object operator()(const std::same_as<Distribution> auto& distribution) const {
    if (distribution.x().front() == distribution.x().back()) return nb::cast(distribution.x()[0]);
    return construct<"photon.Distribution">(**fields_of(distribution));
  }
  nb::object operator()(const std::vector<Vec3d>& points) const {
    return points.size() == 1 ? nb::cast(points[0]) : nb::cast(points);
  }
  nb::object operator()(const std::string& material) const {
    return material.empty() ? nb::none() : nb::object(to_text(material));
  }
  template <class T>
  nb::object operator()(const View<const T>& array) const {
    return array.empty() ? nb::none() : to_array(Tensor::over(owner, array, {array.size()}));
  }
};

}  // namespace

void PhotonReader::operator()(nb::handle value, const Argument& argument, Table& table) const {
  table = {};
  if (value.is_none()) return;
  Call call(argument.function, Device::cpu());
  const Given given = borrow(call, value, argument.name);
  if (given.tensor.shape.empty()) {
    table = conform<double>(call, given, {}).view<const double>().data()[0];
    return;
  }
  for (const auto& [x, y] : host_rows<Vec2<double>>(argument.function, value, argument.name)) {
    table.x.push_back(x);
    table.y.push_back(y);
  }
  require(!table.empty(), "{}: {} has no rows", argument.function, argument.name);
}

void PhotonReader::operator()(nb::handle value, const Argument& argument,
                              Distribution& distribution) const {
  const auto list = [&](const char* name) {
    return host_rows<double>(argument.function, value.attr(name), argument.name);
  };
  if (nb::hasattr(value, "cumulative")) {
    distribution = Distribution::from_cdf(list("x"), list("cumulative"));
  } else if (double number = 0; nb::try_cast(value, number)) {
    distribution = number;
  } else {
    argument.refuse("a number or a Distribution, such as Distribution.from_density(x, y)", value);
  }
}

void PhotonReader::operator()(nb::handle value, const Argument& argument, Window& window) const {
  const auto [low, high] = value_of<Vec2<double>>(value, argument);
  window = {low, high};
}

void PhotonReader::operator()(nb::handle value, const Argument& argument, Shard& shard) const {
  const auto [index, count] = value_of<std::array<Index, 2>>(value, argument);
  shard = {index, count};
}

void PhotonReader::operator()(nb::handle value, const Argument& argument,
                              std::vector<Vec3d>& points) const {
  Call call(argument.function, Device::cpu());
  const Given given = borrow(call, value, argument.name);
  const Tensor packed = conform<Vec3d>(call, given, given.rows(call, {3}));
  points = to_host(call.context(), packed.view<const Vec3d>());
}

Surface surface_from(nb::handle object) {
  Surface surface;
  read_alternative(object, {"Detector", "a surface"}, surface);
  if (auto* film = std::get_if<ThinFilm>(&surface)) {
    const nb::object millimetres = object.attr("thickness_mm");
    require(millimetres.is_none() != object.attr("thickness_nm").is_none(),
            "ThinFilm: give thickness_nm or thickness_mm, and not both");
    if (!millimetres.is_none())
      film->thickness_nm = 1e6 * value_of<double>(millimetres, {"ThinFilm", "thickness_mm"});
  }
  return surface;
}

Record fields_of(const Distribution& distribution) {
  const nb::object array = nb::module_::import_("numpy").attr("array");
  return named(nb::arg("x") = array(distribution.x()),
               nb::arg("cumulative") = array(distribution.cumulative()));
}

Source source_from(Call& call, nb::handle object) {
  Source source;
  read_alternative(object, call.argument("a source"), source);
  if (auto* photons = std::get_if<GivenPhotons>(&source)) read_arrays(call, object, *photons);
  if (auto* steps = std::get_if<ParticleSteps>(&source)) read_arrays(call, object, *steps);
  return source;
}

nb::object source_to_python(const Source& source) {
  const auto write = [](const auto& kind) -> nb::object {
    SourceWriter writer;
    if constexpr (requires { kind.owner; }) writer.owner = kind.owner;
    return to_python(kind, writer);
  };
  return std::visit(write, source);
}

}  // namespace trilume::python

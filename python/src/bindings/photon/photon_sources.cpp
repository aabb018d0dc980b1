#include "bindings/photon/photon_values.h"

namespace trilume::python {
namespace {

using namespace photon;

/// Calls `visit(name, view)` for each array of a `PhotonView` or of `ParticleSteps`.
template <class Arrays, class Visit>
void for_each_array(Arrays& arrays, const Visit& visit) {
  if constexpr (requires { arrays.position; }) {
    visit("position", arrays.position);
    visit("direction", arrays.direction);
    visit("wavelength", arrays.wavelength);
    visit("polarization", arrays.polarization);
    visit("weight", arrays.weight);
    visit("flags", arrays.flags);
    visit("photon", arrays.photon);
    visit("step", arrays.step);
  } else {
    visit("start", arrays.start);
    visit("end", arrays.end);
    visit("beta", arrays.beta);
    visit("energy", arrays.energy);
    visit("charge", arrays.charge);
  }
  visit("time", arrays.time);
  visit("event", arrays.event);
}

/// One value serves for all rows. Returns what keeps the arrays alive.
template <class Arrays>
std::shared_ptr<const void> read_arrays(Call& call, Fields& fields, Arrays& arrays) {
  std::map<std::string_view, Given> given;
  Index count = 1;
  for_each_array(arrays, [&]<class T>(const char* name, View<const T>& /*view*/) {
    const nb::handle value = fields.find(name);
    if (value.is_none()) return;
    const Shape rows = given.emplace(name, borrow(call, value, name))
                           .first->second.rows(call, ElementTraits<T>::shape());
    if (count == 1 && !rows.empty()) count = rows.back();
  });
  const auto tensors = std::make_shared<std::vector<Tensor>>();
  for_each_array(arrays, [&]<class T>(const char* name, View<const T>& view) {
    if (given.contains(name))
      view =
          tensors->emplace_back(conform<T>(call, given.at(name), {count})).template view<const T>();
  });
  return tensors;
}

template <class Arrays>
void write_arrays(const Arrays& arrays, const std::shared_ptr<const void>& owner,
                  nb::dict& fields) {
  for_each_array(arrays, [&]<class T>(const char* name, View<const T> view) {
    if (view.empty()) return;
    fields[name] = to_array(Tensor::over(owner, view, {view.size()}));
  });
}

template <class Point>
Point read_flash(Fields& given, Point source) {
  given.read("photons", source.photons);
  given.read("event", source.event);
  source.wavelength = given.distribution("wavelength").value_or(0.0);
  source.time = given.distribution("time").value_or(0.0);
  return source;
}

template <class Point>
nb::dict flash_fields(const Point& source) {
  nb::dict fields;
  fields["photons"] = source.photons;
  fields["event"] = source.event;
  fields["wavelength"] = to_fields(source.wavelength);
  fields["time"] = to_fields(source.time);
  return fields;
}

nb::tuple fields_of(const Isotropic& source) {
  nb::dict fields = flash_fields(source);
  fields["position"] =
      source.positions.size() == 1 ? nb::cast(source.positions[0]) : nb::cast(source.positions);
  return nb::make_tuple("Isotropic", fields);
}

nb::tuple fields_of(const Beam& beam) {
  nb::dict fields = flash_fields(beam);
  fields["position"] = beam.position;
  fields["direction"] = beam.direction;
  fields["polarization"] = beam.polarization;
  fields["radius"] = beam.radius;
  return nb::make_tuple("Beam", fields);
}

nb::tuple fields_of(const GivenPhotons& source) {
  nb::dict fields;
  write_arrays(source.photons, source.owner, fields);
  fields["copies"] = source.copies;
  return nb::make_tuple("GivenPhotons", fields);
}

nb::tuple fields_of(const ParticleSteps& steps) {
  nb::dict fields;
  write_arrays(steps, steps.owner, fields);
  if (!steps.material.empty()) fields["material"] = to_text(steps.material);
  fields["min_wavelength"] = steps.min_wavelength;
  fields["max_wavelength"] = steps.max_wavelength;
  return nb::make_tuple("ParticleSteps", fields);
}

}  // namespace

Source source_from(Call& call, nb::handle object) {
  Fields given(object);
  if (given.kind() == "Isotropic") {
    Call host("Isotropic", Device::cpu());
    const Given positions = borrow(host, given.find("position"), "position");
    const Tensor packed = conform<Vec3d>(host, positions, positions.rows(host, {3}));
    return read_flash(given, Isotropic{to_host(host.context(), packed.view<const Vec3d>())});
  }
  if (given.kind() == "Beam") {
    Beam beam;
    given.read("position", beam.position);
    given.read("direction", beam.direction);
    given.read("polarization", beam.polarization);
    given.read("radius", beam.radius);
    return read_flash(given, beam);
  }
  if (given.kind() == "GivenPhotons") {
    GivenPhotons source;
    source.owner = read_arrays(call, given, source.photons);
    given.read("copies", source.copies);
    return source;
  }
  ParticleSteps steps;
  steps.owner = read_arrays(call, given, steps);
  given.read("material", steps.material);
  given.read("min_wavelength", steps.min_wavelength);
  given.read("max_wavelength", steps.max_wavelength);
  return steps;
}

nb::tuple to_fields(const Source& source) {
  return std::visit([](const auto& kind) { return fields_of(kind); }, source);
}

}  // namespace trilume::python

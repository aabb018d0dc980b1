// Sources in scene files.

#include "photon/files/scene_reader.h"
#include "photon/source/source_checks.h"

namespace trilume::photon {
namespace {

template <class Point>
void read_flash(SceneReader& reader, const TomlValue& node, Point& source) {
  source.photons = node.at("photons").whole(0, max_photons);
  source.wavelength = read_distribution(reader, node.at("wavelength"), range::wavelength);
  if (const TomlValue* time = node.find("time"))
    source.time = read_distribution(reader, *time, range::time);
  node.take("event", source.event);
}

Source read_isotropic(SceneReader& reader, const TomlValue& node) {
  node.allow({"type", "position", "positions", "photons", "wavelength", "time", "event"});
  const TomlValue& where = node.one_of({"position", "positions"});
  Isotropic source{where.key() == "position" ? std::vector{where.vector()}
                                             : read_positions(reader, where)};
  read_flash(reader, node, source);
  return source;
}

Source read_beam(SceneReader& reader, const TomlValue& node) {
  node.allow({"type", "position", "direction", "polarization", "radius", "photons", "wavelength",
              "time", "event"});
  Beam beam{node.at("position").vector(), node.at("direction").vector()};
  if (const TomlValue* polarization = node.find("polarization"))
    beam.polarization = polarization->vector();
  node.take("radius", beam.radius);
  read_flash(reader, node, beam);
  return beam;
}

Source read_given(SceneReader& reader, const TomlValue& node) {
  node.allow({"type", "file", "copies"});
  GivenPhotons source = load_photons(reader.context, reader.files.add(node.at("file")));
  node.take("copies", source.copies);
  return source;
}

/// One step, whose numbers stand in the scene file.
ParticleSteps read_one_step(Context& context, const TomlValue& node) {
  const auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  const auto keep = [&]<class Value>(Value value) -> View<const Value> {
    const auto buffer =
        std::make_shared<const Buffer<Value>>(to_device(context, std::vector{value}));
    owners->push_back(buffer);
    return *buffer;
  };
  const auto as_float = [&](const TomlValue& entry) {
    return keep(static_cast<float>(entry.number()));
  };
  ParticleSteps steps{.start = keep(node.at("start").vector()),
                      .end = keep(node.at("end").vector()),
                      .owner = owners};
  node.take("beta", steps.beta, as_float);
  node.take("energy", steps.energy, as_float);
  node.take("charge", steps.charge, as_float);
  node.take("time", steps.time, [&](const TomlValue& entry) { return keep(entry.number()); });
  node.take("event", steps.event, [&](const TomlValue& entry) {
    return keep(static_cast<std::int32_t>(entry.whole(0, INT32_MAX)));
  });
  return steps;
}

Source read_steps(SceneReader& reader, const TomlValue& node) {
  TomlValue::Names keys{"type", "file", "material", "min_wavelength", "max_wavelength"};
  const TomlValue* file = node.find("file");
  if (file == nullptr)
    keys.insert(keys.end(), {"start", "end", "beta", "energy", "charge", "time", "event"});
  node.allow(keys);
  ParticleSteps steps = file != nullptr ? load_steps(reader.context, reader.files.add(*file))
                                        : read_one_step(reader.context, node);
  if (const TomlValue* material = node.find("material"))
    steps.material = known_name(*material, "material", reader.experiment.geometry.materials);
  node.take("min_wavelength", steps.min_wavelength);
  node.take("max_wavelength", steps.max_wavelength);
  return steps;
}

}  // namespace

Source read_source(SceneReader& reader, const TomlValue& node) {
  constexpr std::array readers{read_isotropic, read_beam, read_given, read_steps};
  Source source =
      readers[node.at("type").choice({"isotropic", "beam", "photons", "steps"})](reader, node);
  if (const auto fault = find_fault(reader.context, source)) node.refuse_entry(fault->cause);
  return source;
}

}  // namespace trilume::photon

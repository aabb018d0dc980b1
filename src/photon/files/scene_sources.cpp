// Sources in scene files.

#include "photon/files/scene_reader.h"
#include "photon/source/source_checks.h"

namespace trilume::photon {
namespace {

template <class Point>
Source read_point(SceneReader& reader, const TomlValue& node) {
  Point source;
  read_options(node, source, OpticsParser{reader}, {"type"});
  if constexpr (std::is_same_v<Point, Isotropic>) node.one_of({"position", "positions"});
  return source;
}

/// Reads a source whose arrays are in a file, and whose other members are in the scene file.
template <class Arrays>
Arrays read_from_file(SceneReader& reader, const TomlValue& node,
                      Arrays (*load)(Context&, const std::filesystem::path&)) {
  TomlValue::Names keys{"type", "file"};
  for_each_option(Arrays{}, OptionUse::scene_file, [&]<class T>(const T&, const Option& option) {
    if (!trilume::detail::is_instance<T, View>) keys.push_back(option.name);
  });
  node.allow(keys);
  Arrays source = load(reader.context, reader.files.add(node.at("file")));
  for_each_option(source, OptionUse::scene_file, [&](auto& member, const Option& option) {
    if (const TomlValue* value = node.find(option.name))
      read_option(*value, member, option, nullptr);
  });
  return source;
}

Source read_given(SceneReader& reader, const TomlValue& node) {
  return read_from_file(reader, node, load_photons);
}

/// Reads one step, whose numbers stand in the scene file, as arrays of one row.
ParticleSteps read_one_step(Context& context, const TomlValue& node) {
  const auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  const auto read_array = [&]<class T>(const TomlValue& entry, View<const T>& array) {
    std::vector<T> row(1);
    read_option(entry, row[0], {}, nullptr);
    const auto buffer = std::make_shared<const Buffer<T>>(to_device(context, row));
    owners->push_back(buffer);
    array = *buffer;
  };
  ParticleSteps steps{.owner = owners};
  read_options(node, steps, read_array, {"type", "file"});
  return steps;
}

Source read_steps(SceneReader& reader, const TomlValue& node) {
  ParticleSteps steps = node.find("file") != nullptr ? read_from_file(reader, node, load_steps)
                                                     : read_one_step(reader.context, node);
  if (const TomlValue* material = node.find("material"))
    known_name(*material, "material", reader.experiment.geometry.materials);
  return steps;
}

}  // namespace

Source read_source(SceneReader& reader, const TomlValue& node) {
  constexpr std::array readers{read_point<Isotropic>, read_point<Beam>, read_given, read_steps};
  Source source =
      readers[node.at("type").choice({"isotropic", "beam", "photons", "steps"})](reader, node);
  if (const auto fault = find_fault(reader.context, source)) node.refuse_entry(fault->cause);
  return source;
}

}  // namespace trilume::photon

// Reads a whole scene file.

#include <charconv>

#include "core/text.h"
#include "core/warning_gatherer.h"
#include "photon/files/scene_reader.h"

namespace trilume::photon {
namespace {

std::int32_t channel_type_of(const TomlValue& response) {
  const std::string& key = response.key();
  std::int32_t type = -1;
  std::from_chars(key.data(), key.data() + key.size(), type);
  if (type < 0 || std::to_string(type) != key)
    response.refuse("a response is named by its channel type, as in [responses.0], not " +
                    excerpt(key));
  return type;
}

std::vector<TomlValue> entries_of(const TomlValue& scene, std::string_view key) {
  const TomlValue* table = scene.find(key);
  std::vector<TomlValue> entries = table != nullptr ? table->entries() : std::vector<TomlValue>();
  for (const TomlValue& entry : entries) {
    if (entry.key().empty() || !entry.is_table())
      entry.refuse("each of the " + std::string(key) + " needs a name, as in [" + std::string(key) +
                   ".NAME]");
  }
  return entries;
}

std::vector<TomlValue> items_of(const TomlValue& scene, std::string_view key) {
  const TomlValue* list = scene.find(key);
  return list != nullptr ? list->items() : std::vector<TomlValue>();
}

}  // namespace

Experiment read_experiment(Context& context, const TomlValue& scene,
                           const std::filesystem::path& asset_root, std::optional<double> time) {
  SceneReader reader{context};
  read_options(scene, reader.experiment.options, nullptr,
               {"materials", "surfaces", "responses", "solids", "sources"});
  reader.files.asset_root = asset_root;
  reader.files.time = time;
  reader.files.paths = {scene.file()};
  Geometry& geometry = reader.experiment.geometry;
  geometry.materials["vacuum"] = {};
  gather_warnings(context, [&] {
    for (const TomlValue& node : entries_of(scene, "materials"))
      geometry.materials[node.key()] = read_material(reader, node);
    for (const TomlValue& node : entries_of(scene, "surfaces"))
      geometry.surfaces[node.key()] = read_surface(reader, node);
    for (const TomlValue& node : entries_of(scene, "responses"))
      read_options(node, geometry.responses[channel_type_of(node)], OpticsParser{reader});
    for (const TomlValue& node : items_of(scene, "solids"))
      geometry.solids.push_back(read_solid(reader, node));
    for (const TomlValue& node : items_of(scene, "sources"))
      reader.experiment.sources.push_back(read_source(reader, node));
  });
  if (geometry.solids.empty()) scene.refuse("the scene has no [[solids]]");
  reader.experiment.files = std::move(reader.files.paths);
  return std::move(reader.experiment);
}

Experiment load_experiment(Context& context, const std::filesystem::path& path,
                           const std::filesystem::path& asset_root, std::optional<double> time) {
  return read_experiment(context, TomlValue::read(HostMemory(context), path), asset_root, time);
}

double estimate_photons(const TomlValue& scene, std::optional<Index> given_count) {
  const auto number = [](const TomlValue& node, std::string_view key) {
    const TomlValue* entry = node.find(key);
    return entry != nullptr && entry->is_number() ? entry->number() : 1;
  };
  const auto rows = [](const TomlValue* entry) {
    constexpr double bytes_per_row = 40;
    if (entry == nullptr || entry->is_list())
      return entry == nullptr ? 1.0 : static_cast<double>(entry->items().size());
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(entry->path(), error);
    return error ? 1 : static_cast<double>(bytes) / bytes_per_row;
  };
  constexpr double photons_per_step = 1000;
  double photons = 0;
  for (const TomlValue& source : items_of(scene, "sources")) {
    const TomlValue* type = source.find("type");
    const double each = given_count ? static_cast<double>(*given_count) : number(source, "photons");
    photons += each * number(source, "copies") * rows(source.find("positions")) *
               rows(source.find("file")) *
               (type != nullptr && type->text() == "steps" ? photons_per_step : 1);
  }
  return photons * number(scene, "repeats");
}

}  // namespace trilume::photon

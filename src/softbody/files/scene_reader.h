#pragma once

// The parts of a soft-body scene file's reader. All of them throw FileError.

#include <map>
#include <string>

#include "trilume/softbody/files.h"

#include "io/toml/scene_shapes.h"
#include "softbody/setup/checks.h"
#include "softbody/spellings.h"

namespace trilume::softbody {

struct SceneReader {
  Context& context;
  /// The scene's own, which hide presets of the same name.
  std::map<std::string, Material> materials;
  SceneFiles files{"m"};
};

/// Returns the part, or refuses the line of its field that is at fault.
template <class Part>
Part checked(const TomlValue& node, Part part) {
  if (const Fault fault = find_fault(part)) node.refuse_entry(*fault);
  return part;
}

/// `read(item)` for each item of a list that may be left out.
template <class Read>
auto read_list(const TomlValue& table, std::string_view key, const Read& read) {
  std::vector<decltype(read(table))> parts;
  if (const TomlValue* list = table.find(key)) {
    const bool is_nested = table.line() > 0;
    if (is_nested && !list->is_list()) list->refuse_as_not("a list of tables, as in [{ ... }]");
    for (const TomlValue& item : list->items()) parts.push_back(read(item));
  }
  return parts;
}

/// The keys, and those of a material.
TomlValue::Names with_material_keys(TomlValue::Names keys);
/// A `[materials.NAME]` table.
Material read_named_material(const TomlValue& node);
/// The one that a body names, if any, with the body's own keys over it.
Material read_body_material(const SceneReader& reader, const TomlValue& body);

Body read_body(SceneReader& reader, const TomlValue& node);
Obstacle read_obstacle(SceneReader& reader, const TomlValue& node);
Heater read_heater(const TomlValue& node);

/// An override that cannot work throws ArgumentError.
WorldFile read_world(Context& context, const TomlValue& scene, const Overrides& overrides = {});

/// Refuses the line that the error is about.
[[noreturn]] void refuse_body(const TomlValue& scene, const BodyError& error);

/// `simulate` for what `read_world` has made of the scene.
Simulation simulate_scene(Context& context, const TomlValue& scene, const WorldFile& read,
                          OutputFiles outputs, const StageCallback& on_stage);

}  // namespace trilume::softbody

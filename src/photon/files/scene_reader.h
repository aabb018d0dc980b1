#pragma once

// The parts of a photon scene file's reader. All of them throw FileError.

#include "trilume/photon/files.h"

#include "core/text.h"
#include "io/toml/scene_shapes.h"
#include "io/toml/toml_options.h"
#include "photon/optics/checks.h"

namespace trilume::photon {

struct SceneReader {
  Context& context;
  Experiment experiment;
  SceneFiles files{"mm"};
};

/// Returns the name that a node gives, which must be a key of the map.
template <class Map>
std::string known_name(const TomlValue& node, std::string_view kind, const Map& known) {
  if (!known.contains(node.text()))
    node.refuse(describe_unknown(kind, node.text(), names_in(known)));
  return node.text();
}

/// Reads the members of optics and sources that the option tables' own walker does not know.
struct OpticsParser {
  SceneReader& reader;

  /// A table is a number, a list of pairs, or a file.
  void operator()(const TomlValue& node, Table& table, const Option& option) const;
  void operator()(const TomlValue& node, Distribution& distribution, const Option& option) const;
  /// These two are checked as they are read, so that a fault gets the line of the list's item.
  void operator()(const TomlValue& node, Component& component) const;
  void operator()(const TomlValue& node, Dichroic::Row& row) const;
  /// Reads `position`, or a list or a file of `positions`.
  void operator()(const TomlValue& node, std::vector<Vec3d>& positions) const;
};

Material read_material(SceneReader& reader, const TomlValue& node);
Surface read_surface(SceneReader& reader, const TomlValue& node);

/// These two need the materials and surfaces to have been read.
Solid read_solid(SceneReader& reader, const TomlValue& node);
Source read_source(SceneReader& reader, const TomlValue& node);

/// Reads placements from a list of rows, or a file. Efficiencies may be at most `max_efficiency`.
std::vector<Placement> read_placements(SceneReader& reader, const TomlValue& node,
                                       double max_efficiency);

Experiment read_experiment(Context& context, const TomlValue& scene,
                           const std::filesystem::path& asset_root,
                           std::optional<double> time = {});
/// Roughly how many photons a scene emits, so that a device can be chosen before anything is
/// loaded.
double estimate_photons(const TomlValue& scene, std::optional<Index> given_count);

}  // namespace trilume::photon

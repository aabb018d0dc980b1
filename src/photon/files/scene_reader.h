#pragma once

// The parts of a photon scene file's reader. All of them throw FileError.

#include "trilume/photon/files.h"

#include "core/text.h"
#include "io/toml/scene_shapes.h"
#include "photon/optics/table_checks.h"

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

/// Reads a table from a number, a list of pairs, or a file.
Table read_table(SceneReader& reader, const TomlValue& node, const Range& values,
                 const Range& along = range::wavelength);
Distribution read_distribution(SceneReader& reader, const TomlValue& node, const Range& values);

Material read_material(SceneReader& reader, const TomlValue& node);
Surface read_surface(SceneReader& reader, const TomlValue& node);
Response read_response(SceneReader& reader, const TomlValue& node);

/// These two need the materials and surfaces to have been read.
Solid read_solid(SceneReader& reader, const TomlValue& node);
Source read_source(SceneReader& reader, const TomlValue& node);

/// Reads placements from a list of rows, or a file. Efficiencies may be at most `max_efficiency`.
std::vector<Placement> read_placements(SceneReader& reader, const TomlValue& node,
                                       double max_efficiency);
std::vector<Vec3d> read_positions(SceneReader& reader, const TomlValue& node);

Experiment read_experiment(Context& context, const TomlValue& scene);
/// Roughly, for the choice of a device before anything is loaded.
double estimate_photons(const TomlValue& scene, std::optional<Index> given_count);

}  // namespace trilume::photon

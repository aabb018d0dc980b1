#pragma once

#include <map>
#include <vector>

#include "trilume/model/model.h"

#include "io/mesh/mesh_arrays.h"
#include "io/mesh/three_mf/three_mf_package.h"

namespace trilume {

/// Reads the meshes of a package's objects, and gathers the materials that they use.
class ThreeMfMeshes {
 public:
  ThreeMfMeshes(const Context& context, ThreeMfPackage& package, std::vector<Material>& materials)
      : room_(context), package_(package), materials_(materials) {}

  MeshArrays read(const ThreeMfPart& part, pugi::xml_node object);

 private:
  /// What a property gives to the corner of a triangle.
  struct Property {
    std::int32_t material = -1;
    Vec4f color{0.8f, 0.8f, 0.8f, 1};
    bool is_from_color_group = false;
    std::optional<Vec2f> uv;
  };
  using Corners = std::array<const Property*, 3>;

  /// A fault in the properties costs the colours from there on, and never the geometry.
  Corners properties_or_none(const ThreeMfPart& part, pugi::xml_node object,
                             pugi::xml_node triangle);
  Corners properties_of(const ThreeMfPart& part, pugi::xml_node object, pugi::xml_node triangle);
  const std::vector<Property>& group(const ThreeMfPart& part, pugi::xml_node element);
  std::vector<Property> read_group(const ThreeMfPart& part, pugi::xml_node element);
  std::vector<Property> read_layers(const ThreeMfPart& part, pugi::xml_node element);
  std::vector<Property> read_mixtures(const ThreeMfPart& part, pugi::xml_node element);
  std::int32_t add_material(std::string name, Vec4f color);
  std::int32_t add_textured_material(pugi::xml_node texture);
  static void add_uvs(MeshArrays& mesh, const std::vector<Corners>& triangles);
  static void add_colors(MeshArrays& mesh, const std::vector<Corners>& triangles);

  GrowingReservation room_;
  ThreeMfPackage& package_;
  std::vector<Material>& materials_;
  std::map<pugi::xml_node, std::vector<Property>> groups_;
  Property none_;
  bool has_faulty_properties_ = false;
};

}  // namespace trilume

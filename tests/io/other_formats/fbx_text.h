#pragma once

// Makes small FBX files in text.

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "trilume/core/matrix.h"

namespace trilume {

/// A file whose node 2 places the geometry 1, an L of area 3. Each connection is "child,parent".
inline std::string fbx_text(const std::string& node_properties, const std::string& objects = "",
                            const std::vector<std::string>& connections = {},
                            const std::string& corners = "0,1,2,3,4,-6") {
  std::string links;
  for (const std::string& link : connections)
    links += fmt::format("C: \"{}\",{}\n", link.ends_with('"') ? "OP" : "OO", link);
  return fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",2.54
}}
}}
Objects: {{
Geometry: 1, "Geometry::shape", "Mesh" {{
Vertices: *18 {{
a: 2,0,0,2,1,0,1,1,0,1,2,0,0,2,0,0,0,0
}}
PolygonVertexIndex: *6 {{
a: {}
}}
LayerElementMaterial: 0 {{
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {{
a: 0
}}
}}
Layer: 0 {{
LayerElement: {{
Type: "LayerElementMaterial"
TypedIndex: 0
}}
}}
}}
Model: 2, "Model::part", "Mesh" {{
Properties70: {{
{}
}}
}}
{}
}}
Connections: {{
C: "OO",2,0
C: "OO",1,2
{}}}
)",
                     corners, node_properties, objects, links);
}

inline std::string fbx_array(const std::string& name, const std::string& numbers) {
  return fmt::format("{}: *{} {{\na: {}\n}}\n", name, 1 + std::ranges::count(numbers, ','),
                     numbers);
}

inline std::string fbx_property(const std::string& name, const std::string& numbers) {
  return fmt::format("P: \"{}\", \"{}\", \"\", \"\",{}\n", name,
                     numbers.find(',') == numbers.npos ? "Number" : "Vector3D", numbers);
}

/// The curve node 12 runs from 0 to `last` in two seconds.
inline std::string fbx_curve(const std::string& last, const std::string& defaults = "") {
  return "AnimationStack: 10, \"AnimStack::walk\", \"\" {\n}\n"
         "AnimationLayer: 11, \"AnimLayer::a\", \"\" {\n}\n"
         "AnimationCurveNode: 12, \"AnimCurveNode::a\", \"\" {\nProperties70: {\n" +
         defaults +
         "}\n}\n"
         "AnimationCurve: 13, \"AnimCurve::\", \"\" {\n" +
         fbx_array("KeyTime", "0,92372316000") + fbx_array("KeyValueFloat", "0," + last) + "}\n";
}

inline std::string fbx_node(int id, const std::string& name, const std::string& properties = "") {
  return fmt::format("Model: {}, \"Model::{}\", \"Null\" {{\nProperties70: {{\n{}}}\n}}\n", id,
                     name, properties);
}

inline std::vector<Vec3f> moved_corners(const Matrix4& matrix) {
  std::vector<Vec3f> corners{{2, 0, 0}, {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}, {0, 0, 0}};
  for (Vec3f& corner : corners) corner = cast<float>(transform_point(matrix, cast<double>(corner)));
  return corners;
}

}  // namespace trilume

#include "io/toml/scene_shapes.h"

#include "trilume/io/mesh_file.h"

#include "io/table/column_file.h"

namespace trilume {
namespace {

Mesh make_shape(Context& context, const TomlValue& node, SceneFiles& files) {
  const TomlValue& type = node.at("type");
  type.choice({"box", "sphere", "icosphere", "cylinder", "cone", "torus", "revolve", "extrude"});
  const auto is = [&](std::string_view name, TomlValue::Names keys) {
    keys.emplace_back("type");
    if (type.text() == name) node.allow(keys);
    return type.text() == name;
  };
  const auto size = [&](std::string_view key) { return node.at(key).number(); };
  const auto optional = [&](std::string_view key, auto otherwise) {
    node.take(key, otherwise);
    return otherwise;
  };
  const int segments = optional("segments", 64);
  if (is("box", {"size"})) return make_box(context, node.at("size").vector());
  if (is("sphere", {"radius", "segments", "rings"}))
    return make_sphere(context, size("radius"), segments, optional("rings", 0));
  if (is("icosphere", {"radius", "subdivisions"}))
    return make_icosphere(context, size("radius"), optional("subdivisions", 4));
  if (is("cylinder", {"radius", "height", "segments"}))
    return make_cylinder(context, size("radius"), size("height"), segments);
  if (is("cone", {"radius", "height", "top_radius", "segments"}))
    return make_cone(context, size("radius"), size("height"), optional("top_radius", 0.0),
                     segments);
  if (is("torus", {"radius", "tube_radius", "segments", "tube_segments"}))
    return make_torus(context, size("radius"), size("tube_radius"), segments,
                      optional("tube_segments", 32));
  if (is("revolve", {"profile", "segments"}))
    return revolve(context, read_outline(context, node.at("profile"), files), segments);
  node.allow({"type", "polygon", "height", "taper"});
  return extrude(context, read_outline(context, node.at("polygon"), files), size("height"),
                 optional("taper", 1.0));
}

}  // namespace

Mesh read_mesh_file(Context& context, const TomlValue& node, SceneFiles& files) {
  const std::filesystem::path path = files.add(node);
  Mesh mesh = load_mesh(
      context, path,
      {.asset_root = files.asset_root, .precision = MeshPrecision::float32, .time = files.time});
  for (const auto& companion : companions_of(path, mesh)) files.paths.push_back(companion);
  return mesh;
}

Mesh read_shape(Context& context, const TomlValue& node, SceneFiles& files) {
  return at_line_of(node, [&] { return make_shape(context, node, files); });
}

Outline read_outline(const Context& context, const TomlValue& node, SceneFiles& files) {
  Outline outline;
  if (!node.is_text()) {
    for (const TomlValue& point : node.items())
      outline.push_back({point.numbers(2)[0], point.numbers(2)[1]});
    return outline;
  }
  ColumnFile file(files.add(node), {.things = "points",
                                    .required = outline_columns(files.length_unit),
                                    .widths = {2},
                                    .wanted_shape = "two columns"});
  const std::vector<std::vector<double>> columns = file.read_on_host(context);
  for (Index row = 0; row < std::ssize(columns[0]); ++row) {
    outline.push_back({columns[0][row], columns[1][row]});
    if (!std::isfinite(outline.back().x + outline.back().y))
      file.refuse_row(row, "the point is not finite");
  }
  return outline;
}

Matrix4 read_mesh_transform(const TomlValue& node) {
  Matrix4 matrix;
  if (const TomlValue* scale = node.find("scale"))
    matrix =
        Matrix4::scaling(scale->is_list() ? scale->vector() : Vec3d{1, 1, 1} * scale->number());
  if (const TomlValue* rotate = node.find("rotate"))
    matrix = Matrix4::rotation(rotate->vector()) * matrix;
  if (const TomlValue* translate = node.find("translate"))
    matrix = Matrix4::translation(translate->vector()) * matrix;
  return matrix;
}

}  // namespace trilume

#include "pipeline/models/placed_shapes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/model/model.h"

namespace trilume {

Model PlacedShapes::model(Context& context) const {
  Model made;
  for (const Shape& shape : shapes) add_mesh(made, shape.on(context));
  for (const auto& [mesh, matrix] : placements)
    made.nodes.push_back({.matrix = matrix, .mesh = mesh});
  return made;
}

std::filesystem::path PlacedShapes::write(ScratchFolder& folder, const std::string& name) const {
  std::string bytes;
  std::vector<std::string> views;
  std::vector<std::string> accessors;
  const auto add = [&](const auto& rows, std::string_view type, std::size_t count) {
    accessors.push_back(
        fmt::format(R"({{"bufferView":{},{},"count":{}}})", views.size(), type, count));
    views.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}}})", bytes.size(),
                                12 * rows.size()));
    bytes.append(reinterpret_cast<const char*>(rows.data()), 12 * rows.size());
    return views.size() - 1;
  };
  std::vector<std::string> meshes;
  for (const auto& [positions, triangles] : shapes) {
    const auto first = add(positions, R"("componentType":5126,"type":"VEC3")", positions.size());
    add(triangles, R"("componentType":5125,"type":"SCALAR")", 3 * triangles.size());
    meshes.push_back(fmt::format(
        R"({{"primitives":[{{"attributes":{{"POSITION":{}}},"indices":{}}}]}})", first, first + 1));
  }
  std::vector<std::string> nodes;
  for (const auto& [mesh, matrix] : placements) {
    std::vector<double> numbers;
    for (const auto& column : transposed(matrix).rows)
      numbers.insert(numbers.end(), column.begin(), column.end());
    nodes.push_back(fmt::format(R"({{"mesh":{},"matrix":[{}]}})", mesh, fmt::join(numbers, ",")));
  }
  folder.write(name + ".bin", bytes);
  return folder.write(
      name + ".gltf",
      fmt::format(R"({{"asset":{{"version":"2.0"}},"nodes":[{}],"meshes":[{}],"accessors":[{}],)"
                  R"("bufferViews":[{}],"buffers":[{{"uri":"{}.bin","byteLength":{}}}]}})",
                  fmt::join(nodes, ","), fmt::join(meshes, ","), fmt::join(accessors, ","),
                  fmt::join(views, ","), std::filesystem::path(name).filename().native(),
                  bytes.size()));
}

Shape PlacedShapes::flat() const {
  Shape all;
  for (const auto& [mesh, matrix] : placements) {
    const auto first = static_cast<std::int32_t>(all.positions.size());
    for (const Vec3f p : shapes[mesh].positions)
      all.positions.push_back(cast<float>(transform_point(matrix, cast<double>(p))));
    for (Vec3i t : shapes[mesh].triangles) {
      if (linear_determinant(matrix) < 0) std::swap(t.y, t.z);
      all.triangles.push_back(t + Vec3i{first, first, first});
    }
  }
  return all;
}

PlacedShapes ellipsoids(int count) {
  PlacedShapes placed{{cube(), sphere(16)}, {{0, Matrix4::translation({-4, 0, 0})}}};
  for (int i = 0; i < count; ++i) {
    const int row = i / 10;
    const Matrix4 place = Matrix4::translation({3.0 * (i % 10), 3.0 * row, 0}) *
                          Matrix4::rotation({37.0 * i, 20, 11.0 * i});
    placed.placements.push_back({1, place * Matrix4::scaling({i % 3 == 0 ? -1.3 : 1.3, 1, 0.7})});
    if (i != count / 2) continue;
    placed.placements.push_back({0, Matrix4::translation({-4, 3, 0})});
    placed.placements.push_back({0, Matrix4::translation({-4, 6, 0})});
    placed.placements.push_back({1, Matrix4::translation({-4, 9, 0}) * Matrix4::scaling({})});
  }
  placed.placements.push_back({0, Matrix4::translation({-4, 12, 0}) * Matrix4::scaling({1, 0, 1})});
  return placed;
}

}  // namespace trilume

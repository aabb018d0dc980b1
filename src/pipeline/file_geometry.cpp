#include "pipeline/file_geometry.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "trilume/mesh/transform.h"

#include "spatial/extent.h"

namespace trilume {
namespace {

constexpr Index most_elements_added_for_tracing = 100'000;

/// Merges each run of placements that are not to be instanced. Those that are stay between them,
/// so the triangles keep their order, and a tie goes to the same one.
PlacedMeshes merge_runs(Context& context, const Model& model, const PlacedMeshes& placed,
                        const std::vector<bool>& is_instanced) {
  PlacedMeshes result;
  std::vector<std::int32_t> new_numbers(placed.meshes.size(), -1);
  const auto append = [&](std::shared_ptr<const Mesh> mesh, std::int32_t source) {
    result.meshes.push_back(std::move(mesh));
    result.sources.push_back(source);
    return static_cast<std::int32_t>(result.meshes.size() - 1);
  };
  const auto stays = [&](const MeshPlacement& one) { return is_instanced[one.mesh]; };
  for (auto next = placed.placements.begin(); next != placed.placements.end();) {
    const std::span run(next, std::find_if(next, placed.placements.end(), stays));
    if (run.size() > 1) {
      result.placements.push_back({.mesh = append(merge_piece(context, model, placed, run), -1)});
      next += std::ssize(run);
      continue;
    }
    std::int32_t& number = new_numbers[next->mesh];
    if (number < 0) number = append(placed.meshes[next->mesh], placed.sources[next->mesh]);
    result.placements.push_back({number, next->node, next->transform});
    ++next;
  }
  return result;
}

bool has_repeated_meshes(const Model& model) {
  std::set<std::int32_t> seen;
  return std::ranges::any_of(model.nodes, [&](const ModelNode& node) {
    return node.mesh >= 0 && (node.instances.size() > 1 || !seen.insert(node.mesh).second);
  });
}

/// Returns nothing for a model that is better flattened.
std::optional<SceneParts> keep_instances(Context& context, const Model& model) {
  if (!has_repeated_meshes(model)) return std::nullopt;
  PlacedMeshes placed = place_meshes(context, model);
  // Points and lines are not found beside faces, and a cloud's discs depend on all its points.
  std::erase_if(placed.placements, [&](const MeshPlacement& one) {
    return placed.meshes[one.mesh]->triangles.empty();
  });
  const std::vector<bool> is_instanced = choose_instanced(placed, most_elements_added_for_tracing);
  if (std::ranges::count(is_instanced, true) == 0) return std::nullopt;
  return parts_of_model(context, model, merge_runs(context, model, placed, is_instanced));
}

}  // namespace

std::vector<bool> choose_instanced(const PlacedMeshes& placed, Index allowance) {
  std::vector<Index> added(placed.meshes.size());
  std::vector<bool> is_placed(placed.meshes.size());
  Index held = 0;
  for (const MeshPlacement& one : placed.placements) {
    const Mesh& mesh = *placed.meshes[one.mesh];
    (is_placed[one.mesh] ? added[one.mesh] : held) += mesh.positions.size() + mesh.triangles.size();
    is_placed[one.mesh] = true;
  }
  std::vector<std::size_t> order(added.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t mesh) { return added[mesh]; });
  std::vector<bool> is_instanced(added.size());
  Index total = 0;
  for (const std::size_t mesh : order) {
    total += added[mesh];
    is_instanced[mesh] = total > std::max(allowance, held / 2);
  }
  return is_instanced;
}

FileGeometry::FileGeometry(Context& context, FileContents contents,
                           const std::filesystem::path& name)
    : name_(name) {
  if (const Model* model = std::get_if<Model>(&contents)) {
    if (auto parts = blaming_model(name, [&] { return keep_instances(context, *model); })) {
      held_ = std::move(*parts);
      return;
    }
  }
  held_ = as_mesh(context, std::move(contents), name, MeshPrecision::float32);
}

void FileGeometry::transform(Context& context, const Matrix4& matrix) {
  if (Mesh* whole = mesh()) return trilume::transform(context, matrix, *whole);
  for (Instance& instance : std::get<SceneParts>(held_).instances)
    instance.transform = matrix * instance.transform;
}

Matrix4 FileGeometry::normalize(Context& context) {
  const Mesh* whole = mesh();
  const Matrix4 matrix = whole != nullptr
                             ? normalizing_matrix(context, *whole)
                             : normalizing_matrix(tight_bounds(context, std::get<SceneParts>(held_),
                                                               CountedPoints::corners));
  transform(context, matrix);
  return matrix;
}

SceneParts FileGeometry::into_parts() && {
  Mesh* whole = mesh();
  if (whole == nullptr) return std::get<SceneParts>(std::move(held_));
  const Vec3d up = whole->up;
  return {
      .meshes = {std::make_shared<Mesh>(std::move(*whole))}, .instances = {Instance{}}, .up = up};
}

}  // namespace trilume

#include "pipeline/job_scene.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/parallel.h"
#include "spatial/cloud/cloud.h"

namespace trilume {
namespace {

std::vector<FileGeometry> list_of_one(FileGeometry file) {
  std::vector<FileGeometry> files;
  files.push_back(std::move(file));
  return files;
}

}  // namespace

JobScene::JobScene(Context& context, std::vector<FileGeometry> files) {
  const bool are_flat =
      std::ranges::all_of(files, [](FileGeometry& file) { return file.mesh() != nullptr; });
  SceneParts all;
  for (FileGeometry& file : files) add_file(std::move(file), all);
  if (are_flat) {
    all.models.clear();
    places_.clear();
  }
  places_on_device_ = to_device(context, places_);
  own_ = std::make_unique<Scene>(context, std::move(all));
}

JobScene::JobScene(Context& context, FileGeometry file)
    : JobScene(context, list_of_one(std::move(file))) {}

void JobScene::add_file(FileGeometry file, SceneParts& all) {
  const auto number = static_cast<std::int32_t>(files_++);
  const std::filesystem::path name = file.name();
  const SceneParts parts = std::move(file).into_parts();
  append_model(all, parts, number);
  Index triangles = 0;
  for (const auto& [mesh, transform] : parts.instances) {
    places_.push_back({number, static_cast<std::int32_t>(std::min<Index>(triangles, INT32_MAX)),
                       linear_determinant(transform) < 0});
    triangles += parts.meshes[mesh]->triangles.size();
  }
  if (triangles <= largest_count_) return;
  largest_count_ = triangles;
  largest_file_ = name;
}

Index JobScene::file_of(std::size_t instance) const {
  return renumbers() ? places_[instance].file : static_cast<Index>(instance);
}

Index JobScene::most_triangles(Context& context) const {
  Index most = largest_count_;
  for (const auto& mesh : with_discs(context, scene()).meshes())
    most = std::max(most, mesh->triangles.size());
  return most;
}

bool JobScene::needs_float64() const {
  return renumbers() && files_ == 1 ? scene().origin() != Vec3d{} : scene().needs_float64();
}

void JobScene::require_ids() const {
  if (largest_count_ <= INT32_MAX) return;
  throw FileError(largest_file_,
                  fmt::format("its instances have {} triangles, and ids can number only {}",
                              largest_count_, INT32_MAX));
}

void JobScene::number_by_file(Context& context, View<std::int32_t> instance,
                              View<std::int32_t> triangle, View<Vec2f> uv) const {
  if (!renumbers()) return;
  for_each(context, triangle.size(), NumberByFile{places_on_device_, instance, triangle, 1, uv});
}

void JobScene::number_map_by_file(Context& context, View<std::int32_t> id_map) const {
  if (!renumbers() || id_map.empty()) return;
  const View<std::int32_t> from_second = id_map.subview(1, id_map.size() - 1);
  for_each(context, id_map.size() / 2, NumberByFile{places_on_device_, id_map, from_second, 2, {}});
}

void JobScene::number_by_instance(Context& context, Buffer<std::int32_t>& instance,
                                  View<std::int32_t> triangle) const {
  if (!renumbers()) return;
  const Buffer<std::int32_t> files = std::exchange(instance, {context, triangle.size()});
  const View<const std::int32_t> given = files_ > 1 ? files.view() : View<const std::int32_t>();
  for_each(context, triangle.size(),
           NumberByInstance{places_on_device_, given, instance, triangle});
}

}  // namespace trilume

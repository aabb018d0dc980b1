#include "trilume/spatial/sample.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "spatial/sample/sample_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

void require_range(Index count, const SampleOptions& options, std::string_view function) {
  require(count >= 0, "{}: count cannot be {}", function, count);
  require(options.first >= 0 && options.first <= INT64_MAX - count, "{}: first cannot be {}",
          function, options.first);
}

/// Returns the factor by which a transform scales every area, if it is a similarity to within
/// float32's rounding.
std::optional<double> even_area_scale(const Affine<double>& m) {
  const double scale = dot(m.x, m.x);
  const double error =
      std::max({std::fabs(dot(m.y, m.y) - scale), std::fabs(dot(m.z, m.z) - scale),
                std::fabs(dot(m.x, m.y)), std::fabs(dot(m.y, m.z)), std::fabs(dot(m.z, m.x))});
  return error <= 1e-6 * scale ? std::optional(scale) : std::nullopt;
}

/// Says which table of areas each instance draws from. A mesh's instances whose transforms are
/// similarities share one.
struct SamplingPlan {
  std::vector<AreaTable> tables;
  std::vector<SampledInstance> instances;
  /// For each instance, the factor from its table's areas to its own.
  std::vector<double> scales;
  Index runs = 0;
};

SamplingPlan plan_sampling(const SceneParts& scene) {
  SamplingPlan plan;
  std::map<std::pair<std::int32_t, std::array<double, 9>>, std::int32_t> known;
  for (const Instance& instance : scene.instances) {
    const auto place =
        Affine<double>::from(placement_matrix(*scene.meshes[instance.mesh], instance));
    const std::optional<double> scale = even_area_scale(place);
    const Affine<double> m = scale ? Affine<double>{} : place;
    const auto [entry, is_new] = known.try_emplace(
        {instance.mesh, {m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z}},
        static_cast<std::int32_t>(plan.tables.size()));
    if (is_new) {
      const Mesh& mesh = *scene.meshes[instance.mesh];
      plan.tables.push_back({mesh.positions, mesh.triangles, m, plan.runs});
      plan.runs += plan.tables.back().runs();
    }
    plan.instances.push_back({place, entry->second, linear_determinant(instance.transform) < 0});
    plan.scales.push_back(scale.value_or(1));
  }
  return plan;
}

/// Turns the runs' areas into cumulative sums within each table, and returns the cumulative areas
/// of the instances.
std::vector<double> sum_runs_and_instances(const SamplingPlan& plan, std::vector<double>& runs) {
  for (const AreaTable& table : plan.tables) {
    const auto first = runs.begin() + table.first_run;
    std::partial_sum(first, first + table.runs(), first);
  }
  std::vector<double> sums;
  double sum = 0;
  for (std::size_t i = 0; i < plan.instances.size(); ++i) {
    const AreaTable& table = plan.tables[plan.instances[i].table];
    if (table.runs() > 0) sum += plan.scales[i] * runs[table.first_run + table.runs() - 1];
    sums.push_back(sum);
  }
  return sums;
}

template <class Real>
BasicSurfaceSamples<Real> draw_from_surface(Context& context, const Scene& scene, Index count,
                                            double sigma, const SampleOptions& options,
                                            SampleStream stream, std::string_view function) {
  require_scene_on_device(context, scene, function);
  require_range(count, options, function);
  if (count == 0) return {};
  const SamplingPlan plan = plan_sampling(scene.state());
  const Buffer<AreaTable> tables = to_device(context, plan.tables);
  // Each stretched instance has a table of its own, so a sum for every triangle could take as much
  // memory as copies of the mesh would.
  Index held = 0;
  for (const auto& mesh : scene.meshes()) held += mesh->triangles.size() + AreaTable::run;
  const Index sums = plan.runs * AreaTable::run;
  Buffer<double> triangle_sums(context, sums <= 4 * std::max(held, count) ? sums : 0);
  Buffer<double> run_sums(context, plan.runs);
  for_each(context, plan.runs, SumAreaRuns{tables, triangle_sums, run_sums});
  std::vector<double> host_runs = to_host(context, run_sums);
  const std::vector<double> host_sums = sum_runs_and_instances(plan, host_runs);
  require(!host_sums.empty() && host_sums.back() > 0, "{}: the scene has no area", function);
  copy(context, host_view(host_runs), run_sums.view());
  const Buffer<double> instance_sums = to_device(context, host_sums);
  const Buffer<SampledInstance> instances = to_device(context, plan.instances);

  BasicSurfaceSamples<Real> samples{
      {context, count}, {context, count}, {context, count}, {context, count}, {context, count}};
  for_each(context, count,
           DrawSurfaceSamples<Real>{.sequence = {options.seed, stream, options.first},
                                    .sigma = sigma,
                                    .instances = instances,
                                    .tables = tables,
                                    .instance_sums = instance_sums,
                                    .run_sums = run_sums,
                                    .triangle_sums = triangle_sums,
                                    .point = samples.point,
                                    .triangle = samples.triangle,
                                    .instance = samples.instance,
                                    .uv = samples.uv,
                                    .normal = samples.normal});
  return samples;
}

}  // namespace

template <class Real>
BasicSurfaceSamples<Real> sample_surface(Context& context, const Scene& scene, Index count,
                                         const SampleOptions& options) {
  return draw_from_surface<Real>(context, scene, count, 0, options, SampleStream::surface,
                                 "sample_surface");
}

template <class Real>
BasicSurfaceSamples<Real> sample_near_surface(Context& context, const Scene& scene, Index count,
                                              double sigma, const SampleOptions& options) {
  require(sigma >= 0 && sigma <= max_scene_coordinate,
          "sample_near_surface: sigma must be from 0 to {}, not {}", max_scene_coordinate, sigma);
  return draw_from_surface<Real>(context, scene, count, sigma, options, SampleStream::near_surface,
                                 "sample_near_surface");
}

template <class Real>
Buffer<Vec3<Real>> sample_box(Context& context, const Box3d& box, Index count,
                              const SampleOptions& options) {
  require_range(count, options, "sample_box");
  if (count == 0) return {};
  const Vec3d size = box.size();
  require(is_finite(size) && max_component(-size) <= 0 && is_finite(cast<Real>(box.min)) &&
              is_finite(cast<Real>(box.max)),
          "sample_box: the box is empty or not finite");
  Buffer<Vec3<Real>> points(context, count);
  for_each(context, count,
           DrawBoxSamples<Real>{{options.seed, SampleStream::box, options.first}, box, points});
  return points;
}

Box3d padded(const Box3d& box, double share) {
  if (box.empty()) return box;
  const Vec3d margin = Vec3d{1, 1, 1} * (share * max_component(box.size()));
  return {box.min - margin, box.max + margin};
}

Grid cubic_grid(const Box3d& box, Vec3i size) {
  const Vec3d steps = cast<double>(size) - Vec3d{1, 1, 1};
  double spacing = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (steps[axis] > 0) spacing = std::max(spacing, box.size()[axis] / steps[axis]);
  }
  const Vec3d half = steps * (spacing / 2);
  return {{box.center() - half, box.center() + half}, size};
}

template SurfaceSamples sample_surface(Context&, const Scene&, Index, const SampleOptions&);
template SurfaceSamples64 sample_surface(Context&, const Scene&, Index, const SampleOptions&);
template SurfaceSamples sample_near_surface(Context&, const Scene&, Index, double,
                                            const SampleOptions&);
template SurfaceSamples64 sample_near_surface(Context&, const Scene&, Index, double,
                                              const SampleOptions&);
template Buffer<Vec3f> sample_box(Context&, const Box3d&, Index, const SampleOptions&);
template Buffer<Vec3d> sample_box(Context&, const Box3d&, Index, const SampleOptions&);

}  // namespace trilume

#include "commands/distance_points.h"

#include <algorithm>
#include <cmath>

#include "trilume/spatial/sample.h"

#include "core/parallel/primitives.h"
#include "core/require.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

constexpr double most_grid_points = Index{1} << 33;

Vec3i parse_grid(const std::string& text) {
  std::vector<double> sides = parse_numbers(text);
  if (sides.size() == 1) sides.resize(3, parse_number(text));
  const auto is_side = [](double n) { return n >= 1 && n <= INT32_MAX && n == std::floor(n); };
  if (sides.size() != 3 || !std::ranges::all_of(sides, is_side))
    refuse(text, "one or three whole numbers from 1 up");
  if (sides[0] * sides[1] * sides[2] > most_grid_points)
    refuse(text, "within the limit of 2^33 points in all");
  return cast<std::int32_t>(Vec3d{sides[0], sides[1], sides[2]});
}

Vec3d parse_shares(const std::string& text) {
  const Vec3d shares = parse_vector(text);
  const double sum = shares.x + shares.y + shares.z;
  if (!(sum > 0 && std::isfinite(sum)) || max_component(-shares) > 0)
    refuse(text, "three shares, none negative and not all zero");
  return shares;
}

double parse_share_of_side(const std::string& text) {
  const double share = parse_number(text);
  if (!(share >= 0 && share <= 1000)) refuse(text, "from 0 to 1000");
  return share;
}

Box3d parse_box(const std::string& text) {
  const std::vector<double> n = parse_numbers(text);
  if (n.size() != 6) refuse(text, "six numbers: the lowest corner, then the highest");
  const Box3d box{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  if (!is_finite(box.size()) || max_component(-box.size()) > 0)
    refuse(text, "a finite box: the lowest corner, then the highest");
  return box;
}

}  // namespace

void PointPlan::add_options(std::vector<Flag>& options) {
  options.insert(
      options.end(),
      {{"--grid", "N", "A grid of N points along each axis, or of X,Y,Z points",
        [this](Text t) { grid_ = parse_grid(t); }},
       {"--samples", "N", "Random points on the surface, near it and in the box",
        [this](Text t) { samples_ = parse_count(t); }},
       {"--seed", "S", "For the samples (default 0)", [this](Text t) { seed_ = parse_seed(t); }},
       {"--shares", "ON,NEAR,BOX", "How the samples are divided (default 0.2,0.6,0.2)",
        [this](Text t) { shares_ = parse_shares(t); }},
       {"--spread", "S",
        "The spread of the near samples, as a share of the model's longest side (default 0.01)",
        [this](Text t) { spread_ = parse_share_of_side(t); }},
       {"--normals", "", "Add the normal of the triangle that each sample was drawn from",
        [this](Text) { normals_ = true; }},
       {"--padding", "S", "The box's margin round the model, as such a share too (default 0.05)",
        [this](Text t) { padding_ = parse_share_of_side(t); }},
       {"--box", "MIN,MAX", "The box of the grid or the samples, as six numbers",
        [this](Text t) { box_ = parse_box(t); }}});
}

void PointPlan::check(bool has_point_file) const {
  if (int{has_point_file} + int{is_grid()} + int{is_samples()} != 1)
    throw UsageError("give one of --points, --grid and --samples");
  if (!samples_ && (seed_ || shares_ || spread_ || normals_))
    throw UsageError("--seed, --shares, --spread and --normals need --samples");
  if (has_point_file && (box_ || padding_))
    throw UsageError("--box and --padding need --grid or --samples");
  if (box_ && padding_) throw UsageError("give either --box or --padding");
}

Index PointPlan::count() const {
  return grid_ ? Index{grid_->x} * grid_->y * grid_->z : samples_.value_or(0);
}

Json PointPlan::settings() const {
  Json settings = Json::object();
  if (grid_) settings["grid"] = {grid_->x, grid_->y, grid_->z};
  if (samples_) {
    settings = {{"samples", sample_counts()},
                {"seed", seed()},
                {"spread", spread_.value_or(default_spread)},
                {"normals", normals_}};
  }
  if (box_) settings["box"] = describe_box(*box_);
  if (!box_) settings["padding"] = padding_.value_or(default_padding);
  return settings;
}

Box3d PointPlan::box_for(const Scene& scene) const {
  if (box_) return *box_;
  require(!scene.bounds().empty(), "the model has no faces to put a box round");
  return padded(scene.bounds(), padding_.value_or(default_padding));
}

Grid PointPlan::grid_for(const Scene& scene) const {
  const Vec3i size = grid_.value_or(Vec3i{});
  const Box3d box = box_for(scene);
  return box_ ? Grid{box, size} : cubic_grid(box, size);
}

std::array<Index, 3> PointPlan::sample_counts() const {
  const Vec3d shares = shares_.value_or(default_shares);
  const auto part = [&](double share) {
    return Index{std::llround(share / (shares.x + shares.y + shares.z) * samples_.value_or(0))};
  };
  const Index on = part(shares.x);
  const Index on_or_near = part(shares.x + shares.y);
  return {on, on_or_near - on, count() - on_or_near};
}

double PointPlan::sigma_for(const Scene& scene) const {
  const Box3d box = scene.bounds();
  return box.empty() ? 0 : spread_.value_or(default_spread) * max_component(box.size());
}

template <class Real>
DrawnSamples<Real> PointPlan::draw(Context& context, const Scene& scene, std::uint64_t seed) const {
  const auto [on, near, in_box] = sample_counts();
  const Box3d box = box_for(scene);
  DrawnSamples<Real> drawn{{context, count()}, {context, normals_ ? count() : 0}};
  fill_fields(context, drawn.normals.view(), 0);
  const auto keep = [&](Index first, const BasicSurfaceSamples<Real>& samples) {
    const Index size = samples.point.size();
    copy(context, samples.point, drawn.points.view().subview(first, size));
    if (normals_) copy(context, samples.normal, drawn.normals.view().subview(first, size));
  };
  keep(0, sample_surface<Real>(context, scene, on, {.seed = seed}));
  keep(on, sample_near_surface<Real>(context, scene, near, sigma_for(scene), {.seed = seed}));
  copy(context, sample_box<Real>(context, box, in_box, {.seed = seed}),
       drawn.points.view().subview(on + near, in_box));
  return drawn;
}

template DrawnSamples<float> PointPlan::draw(Context&, const Scene&, std::uint64_t) const;
template DrawnSamples<double> PointPlan::draw(Context&, const Scene&, std::uint64_t) const;

Json describe_box(const Box3d& box) {
  return {{box.min.x, box.min.y, box.min.z}, {box.max.x, box.max.y, box.max.z}};
}

}  // namespace trilume::cli

#include <cmath>

#include "trilume/spatial/options.h"

#include "core/parallel/primitives.h"
#include "core/require.h"

namespace trilume {

void validate(const Region& region) {
  require_in_range(region, "region");
  require(!region.box || (is_finite(region.box->size()) && max_component(-region.box->size()) <= 0),
          "region: box must be finite, with the lowest corner first");
}

Box3d region_box(const Scene& scene, const Region& region) {
  validate(region);
  if (region.box) return *region.box;
  require(!scene.bounds().empty(), "the model has no faces to put a box round");
  return padded(scene.bounds(), region.padding);
}

void validate(const MixOptions& options) {
  require_in_range(options, "sample_mix");
  const double sum = options.shares.x + options.shares.y + options.shares.z;
  require(sum > 0 && std::isfinite(sum), "sample_mix: shares must have a positive, finite sum");
}

std::array<Index, 3> mix_counts(Index count, const MixOptions& options) {
  validate(options);
  require(count >= 0 && count <= INT32_MAX, "sample_mix: count cannot be {}", count);
  const Vec3d shares = options.shares;
  const auto part = [&](double share) {
    return Index{
        std::llround(share / (shares.x + shares.y + shares.z) * static_cast<double>(count))};
  };
  const Index on = part(shares.x);
  const Index on_or_near = part(shares.x + shares.y);
  return {on, on_or_near - on, count - on_or_near};
}

template <class Real>
BasicMixedSamples<Real> sample_mix(Context& context, const Scene& scene, Index count,
                                   const MixOptions& options, const Region& region) {
  BasicMixedSamples<Real> mix{
      .counts = mix_counts(count, options),
      .box = region_box(scene, region),
      .sigma = scene.bounds().empty() ? 0 : options.spread * max_component(scene.bounds().size()),
      .point = {context, count},
      .normal = {context, options.normals ? count : 0}};
  fill_fields(context, mix.normal.view(), 0);
  const auto keep = [&](Index first, const BasicSurfaceSamples<Real>& samples) {
    const Index size = samples.point.size();
    copy(context, samples.point, mix.point.view().subview(first, size));
    if (options.normals) copy(context, samples.normal, mix.normal.view().subview(first, size));
  };
  const auto [on, near, in_box] = mix.counts;
  const SampleOptions sequence{.seed = options.seed};
  keep(0, sample_surface<Real>(context, scene, on, sequence));
  keep(on, sample_near_surface<Real>(context, scene, near, mix.sigma, sequence));
  copy(context, sample_box<Real>(context, mix.box, in_box, sequence),
       mix.point.view().subview(on + near, in_box));
  return mix;
}

template MixedSamples sample_mix(Context&, const Scene&, Index, const MixOptions&, const Region&);
template MixedSamples64 sample_mix(Context&, const Scene&, Index, const MixOptions&, const Region&);

}  // namespace trilume

// Ray queries.

#include <algorithm>

#include "trilume/spatial/raycast.h"

#include "bindings/bindings.h"
#include "core/parallel/batches.h"

namespace trilume::python {
namespace {

/// A call's rays, on the scene's device.
class RayArguments {
 public:
  RayArguments(SceneCall& call, Options& options) : call_(call) {
    const Given origins = borrow(call, options.find("origins"), "origins");
    const Given directions = borrow(call, options.find("directions"), "directions");
    rows_ = common_rows(call, origins, directions, {3});
    is_wide_ = origins.needs_float64() || call.is_far();
    origins_ =
        is_wide_ ? conform<Vec3d>(call, origins, rows_) : conform<Vec3f>(call, origins, rows_);
    directions_ = conform<Vec3f>(call, directions, rows_);
    intervals_ = read_optional<Vec2f>(options, "intervals");
    skip_triangles_ = read_optional<std::int32_t>(options, "skip_triangles");
    skip_instances_ = read_optional<std::int32_t>(options, "skip_instances");
    options.read("t_min", t_min_);
    options.read("t_max", t_max_);
    out_ = options.find("out");
    options.refuse_others();
  }

  const Shape& rows() const { return rows_; }

  Results make_results() const {
    return {call_,
            out_,
            rows_,
            {&origins_, &directions_, &intervals_, &skip_triangles_, &skip_instances_}};
  }

  /// Calls `cast(rays)` with the rays from `first` on.
  template <class Cast>
  auto with_rays(Index first, Index count, const Cast& cast) const {
    return with_real(is_wide_, [&]<class Real>(Real) {
      return cast(BasicRays<Real>{
          .origins = part_of(origins_.view<const Vec3<Real>>(), first, count),
          .directions = part_of(directions_.view<const Vec3f>(), first, count),
          .t_min = t_min_,
          .t_max = t_max_,
          .image_width = image_width(),
          .intervals = part_of(intervals_.view<const Vec2f>(), first, count),
          .skip_triangles = part_of(skip_triangles_.view<const std::int32_t>(), first, count),
          .skip_instances = part_of(skip_instances_.view<const std::int32_t>(), first, count)});
    });
  }

  /// Calls `cast(context, rays, first, count)` until all have been cast.
  template <class Cast>
  void cast_in_batches(const Cast& cast) const {
    constexpr Index tile_rows = 8;
    call_.run([&](Context& context) {
      in_batches(context, "casting", count_of(rows_), std::max<Index>(tile_rows * image_width(), 1),
                 [&](Index first, Index count) {
                   with_rays(first, count,
                             [&](const auto& rays) { cast(context, rays, first, count); });
                 });
    });
  }

 private:
  template <class T>
  Tensor read_optional(Options& options, const char* name) {
    const nb::handle object = options.find(name);
    if (object.is_none()) return {};
    const Given given = borrow(call_, object, name);
    given.rows(call_, ElementTraits<T>::shape());
    return conform<T>(call_, given, rows_);
  }

  /// Rays with two axes or more are taken for pictures.
  int image_width() const {
    constexpr Index widest = 1 << 16;
    return rows_.size() < 2 || rows_.back() > widest ? 0 : static_cast<int>(rows_.back());
  }

  SceneCall& call_;
  Shape rows_;
  bool is_wide_ = false;
  Tensor origins_, directions_, intervals_, skip_triangles_, skip_instances_;
  float t_min_ = 0;
  float t_max_ = INFINITY;
  nb::handle out_;
};

nb::list closest_hits(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const HitsView hits{results.add<float>("t"), results.add<std::int32_t>("triangle"),
                      results.add<std::int32_t>("instance"), results.add<Vec2f>("uv")};
  nb::list all = results.finish();
  arguments.cast_in_batches([&](Context& context, const auto& rays, Index first, Index count) {
    raycast(context, call.scene(), rays,
            {part_of(hits.t, first, count), part_of(hits.triangle, first, count),
             part_of(hits.instance, first, count), part_of(hits.uv, first, count)});
  });
  return all;
}

nb::list any_hits(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const View<std::uint8_t> hit = results.add<std::uint8_t>("out", number_type<bool>);
  arguments.cast_in_batches([&](Context& context, const auto& rays, Index first, Index count) {
    raycast_any(context, call.scene(), rays, part_of(hit, first, count));
  });
  return results.finish();
}

nb::list crossing_counts(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const View<std::int32_t> crossings = results.add<std::int32_t>("out");
  arguments.cast_in_batches([&](Context& context, const auto& rays, Index first, Index count) {
    raycast_count(context, call.scene(), rays, part_of(crossings, first, count));
  });
  return results.finish();
}

nb::list all_hits(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  AllHits all = call.run([&](Context& context) {
    return arguments.with_rays(0, count_of(arguments.rows()), [&](const auto& rays) {
      return raycast_all(context, call.scene(), rays);
    });
  });
  return adopt_all(call.device(), all.offsets, all.hits.t, all.hits.triangle, all.hits.instance,
                   all.hits.uv);
}

}  // namespace

void bind_rays(nb::module_& module) {
  bind_query(module, "raycast", closest_hits);
  bind_query(module, "raycast_any", any_hits);
  bind_query(module, "raycast_count", crossing_counts);
  bind_query(module, "raycast_all", all_hits);
}

}  // namespace trilume::python

// Binds the ray queries.

#include "trilume/spatial/batched.h"

#include "bindings/bindings.h"

namespace trilume::python {
namespace {

/// Holds a call's rays on the scene's device.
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
  }

  Results make_results() const {
    return {call_,
            out_,
            rows_,
            {&origins_, &directions_, &intervals_, &skip_triangles_, &skip_instances_}};
  }

  /// Calls `cast(context, rays)` through `Call::run`, with `Rays` or `Rays64`.
  template <class Cast>
  auto run(const Cast& cast) const {
    return with_real(is_wide_, [&]<class Real>(Real) {
      const BasicRays<Real> rays{.origins = origins_.view<const Vec3<Real>>(),
                                 .directions = directions_.view<const Vec3f>(),
                                 .t_min = t_min_,
                                 .t_max = t_max_,
                                 .image_width = image_width(),
                                 .intervals = intervals_.view<const Vec2f>(),
                                 .skip_triangles = skip_triangles_.view<const std::int32_t>(),
                                 .skip_instances = skip_instances_.view<const std::int32_t>()};
      return call_.run([&](Context& context) { return cast(context, rays); });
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

  /// Rays with two leading axes or more are taken for pictures, whose rows are the last such axis.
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

PackageObject<"Hits"> closest_hits(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const HitsView hits{results.add<float>("t"), results.add<std::int32_t>("triangle"),
                      results.add<std::int32_t>("instance"), results.add<Vec2f>("uv")};
  const nb::dict arrays = results.finish();
  arguments.run([&](Context& context, const auto& rays) {
    raycast_batched(context, call.scene(), rays, hits);
  });
  return construct<"Hits">(**arrays);
}

ArrayObject any_hits(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const View<std::uint8_t> hit = results.add<std::uint8_t>("out", number_type<bool>);
  arguments.run([&](Context& context, const auto& rays) {
    raycast_any_batched(context, call.scene(), rays, hit);
  });
  return nb::object(results.finish()["out"]);
}

ArrayObject crossing_counts(SceneCall& call, Options& options) {
  const RayArguments arguments(call, options);
  Results results = arguments.make_results();
  const View<std::int32_t> crossings = results.add<std::int32_t>("out");
  arguments.run([&](Context& context, const auto& rays) {
    raycast_count_batched(context, call.scene(), rays, crossings);
  });
  return nb::object(results.finish()["out"]);
}

PackageObject<"AllHits"> all_hits(SceneCall& call, Options& options) {
  auto [offsets, hits] = RayArguments(call, options).run([&](Context& context, const auto& rays) {
    return raycast_all(context, call.scene(), rays);
  });
  const auto adopt = [&](auto& buffer) { return adopt_array(buffer, call.device()); };
  return construct<"AllHits">(
      "offsets"_a = adopt(offsets),
      "hits"_a = construct<"Hits">("t"_a = adopt(hits.t), "triangle"_a = adopt(hits.triangle),
                                   "instance"_a = adopt(hits.instance), "uv"_a = adopt(hits.uv)));
}

}  // namespace

void bind_rays(nb::module_& module) {
  bind_query(module, "raycast", closest_hits);
  bind_query(module, "raycast_any", any_hits);
  bind_query(module, "raycast_count", crossing_counts);
  bind_query(module, "raycast_all", all_hits);
}

}  // namespace trilume::python

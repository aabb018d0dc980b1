// Binds the ray queries.

#include "trilume/spatial/batched.h"

#include "bindings/given_rays.h"

namespace trilume::python {
namespace {

/// A call's rays on the scene's device, with the arrays that they view.
struct RayQuery {
  QueryArrays arrays;
  AnyRays rays;
};

RayQuery read_rays(SceneCall& call, Options& options) {
  const GivenRays given_rays(call, options);
  const Shape& rows = given_rays.rows();
  RayQuery query{{call, options.find("out"), rows}};
  const auto read_optional = [&]<class T>(const char* name, View<const T>& view) {
    const nb::handle object = options.find(name);
    if (object.is_none()) return;
    const Given given = borrow(call, object, name);
    given.rows(call, ElementTraits<T>::shape());
    view = query.arrays.input<T>(given);
  };
  query.rays = given_rays.place_in(query.arrays);
  const auto read_options = [&](auto& rays) {
    read_optional("intervals", rays.intervals);
    read_optional("skip_triangles", rays.skip_triangles);
    read_optional("skip_instances", rays.skip_instances);
    options.read("t_min", rays.t_min);
    options.read("t_max", rays.t_max);
    // Rays with two leading axes or more are taken for pictures, whose rows are the last such axis.
    constexpr Index widest = 1 << 16;
    if (rows.size() >= 2 && rows.back() <= widest) rays.image_width = static_cast<int>(rows.back());
  };
  std::visit(read_options, query.rays);
  return query;
}

PackageObject<"Hits"> closest_hits(SceneCall& call, Options& options) {
  RayQuery query = read_rays(call, options);
  QueryArrays& arrays = query.arrays;
  const HitsView hits{arrays.result<float>("t"), arrays.result<std::int32_t>("triangle"),
                      arrays.result<std::int32_t>("instance"), arrays.result<Vec2f>("uv")};
  const nb::dict results = arrays.finish();
  call.run([&](Context& context) { raycast_batched(context, call.scene(), query.rays, hits); });
  return construct<"Hits">(**results);
}

/// Runs a query that writes one `T` for each ray, which Python sees as a `Shown`.
template <auto cast, class T, class Shown = T>
ArrayObject number_for_each_ray(SceneCall& call, Options& options) {
  RayQuery query = read_rays(call, options);
  const View<T> numbers = query.arrays.result<T>("out", number_type<Shown>);
  call.run([&](Context& context) { cast(context, call.scene(), query.rays, numbers); });
  return nb::object(query.arrays.finish()["out"]);
}

PackageObject<"AllHits"> all_hits(SceneCall& call, Options& options) {
  const RayQuery query = read_rays(call, options);
  auto [offsets, hits] = call.run([&](Context& context) {
    const auto cast = [&](const auto& rays) { return raycast_all(context, call.scene(), rays); };
    return std::visit(cast, query.rays);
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
  bind_query(module, "raycast_any", number_for_each_ray<raycast_any_batched, std::uint8_t, bool>);
  bind_query(module, "raycast_count", number_for_each_ray<raycast_count_batched, std::int32_t>);
  bind_query(module, "raycast_all", all_hits);
}

}  // namespace trilume::python

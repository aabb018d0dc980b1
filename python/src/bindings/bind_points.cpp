// Binds the point queries and the sampling of scenes.

#include "trilume/spatial/batched.h"
#include "trilume/spatial/options.h"

#include "bindings/bindings.h"
#include "core/require.h"

namespace trilume::python {
namespace {

bool reads_meshes(SignRule rule) { return rule == SignRule::automatic || rule == SignRule::shells; }

/// Finding the shells reads the meshes themselves, the first time after each refit.
void prepare_sign_rule(SceneCall& call) {
  SceneHandle& handle = call.handle();
  if (std::exchange(handle.checked_at, handle.refits) != handle.refits) call.prepare_meshes();
}

SignRule read_sign(SceneCall& call, Options& options) {
  const SignRule rule = options.get_or("sign", SignRule::automatic);
  if (reads_meshes(rule)) prepare_sign_rule(call);
  return rule;
}

DistanceOptions read_distance_options(SceneCall& call, Options& options) {
  const auto chosen = read_keywords<DistanceOptions>(options);
  const bool is_signed = chosen.is_signed || chosen.sign != SignRule::automatic;
  if (is_signed && reads_meshes(chosen.sign)) prepare_sign_rule(call);
  return chosen;
}

/// Calls `query(points, arrays)` with a view of the points, in the precision that they and the
/// scene need.
template <class Query>
auto with_points(SceneCall& call, Options& options, const Query& query) {
  const Given given = borrow(call, options.find("points"), "points");
  QueryArrays arrays(call, options.find("out"), given.rows(call, {3}));
  return with_real(given.needs_float64() || call.is_far(), [&]<class Real>(Real) {
    return query(arrays.input<Vec3<Real>>(given), arrays);
  });
}

PackageObject<"Distances"> measure(SceneCall& call, Options& options) {
  const DistanceOptions chosen = read_distance_options(call, options);
  const auto query = [&]<class Real>(View<const Vec3<Real>> points, QueryArrays& arrays) {
    const BasicDistancesView<Real> found{
        arrays.result<float>("distance"), arrays.result<std::int32_t>("triangle"),
        arrays.result<std::int32_t>("instance"), arrays.result<Vec3<Real>>("point"),
        arrays.result<Vec2f>("uv")};
    const nb::dict results = arrays.finish();
    call.run(
        [&](Context& context) { distance_batched(context, call.scene(), points, chosen, found); });
    return construct<"Distances">(**results);
  };
  return with_points(call, options, query);
}

ArrayObject test_points(SceneCall& call, Options& options) {
  const SignRule rule = read_sign(call, options);
  return with_points(call, options, [&](auto points, QueryArrays& arrays) {
    const View<std::uint8_t> inside = arrays.result<std::uint8_t>("out", number_type<bool>);
    call.run(
        [&](Context& context) { contains_batched(context, call.scene(), points, rule, inside); });
    return nb::object(arrays.finish()["out"]);
  });
}

Grid read_grid(Options& options) { return {options.get<Box3d>("box"), options.get<Vec3i>("size")}; }

Tensor measure_grid(SceneCall& call, Options& options) {
  const Grid grid = read_grid(options);
  const DistanceOptions chosen = read_distance_options(call, options);
  return call.run([&](Context& context) {
    return Tensor::adopt(distance(context, call.scene(), grid, chosen), call.device(),
                         {grid.size.x, grid.size.y, grid.size.z});
  });
}

Tensor test_grid(SceneCall& call, Options& options) {
  const Grid grid = read_grid(options);
  const SignRule rule = read_sign(call, options);
  Tensor inside = call.run([&](Context& context) {
    return Tensor::adopt(contains(context, call.scene(), grid, rule), call.device(),
                         {grid.size.x, grid.size.y, grid.size.z});
  });
  inside.type = number_type<bool>;
  return inside;
}

PackageObject<"SurfaceSamples"> draw_from_surface(SceneCall& call, Options& options) {
  const auto count = options.get<Index>("count");
  const auto sequence = read_keywords<SampleOptions>(options);
  const auto sigma = options.get_or<std::optional<double>>("sigma", {});
  call.prepare_meshes();
  return with_real(call.is_far(), [&]<class Real>(Real) {
    BasicSurfaceSamples<Real> drawn = call.run([&](Context& context) {
      return sigma ? sample_near_surface<Real>(context, call.scene(), count, *sigma, sequence)
                   : sample_surface<Real>(context, call.scene(), count, sequence);
    });
    const auto adopt = [&](auto& buffer) { return adopt_array(buffer, call.device()); };
    return construct<"SurfaceSamples">("point"_a = adopt(drawn.point),
                                       "triangle"_a = adopt(drawn.triangle),
                                       "instance"_a = adopt(drawn.instance),
                                       "uv"_a = adopt(drawn.uv), "normal"_a = adopt(drawn.normal));
  });
}

Tensor draw_from_box(SceneCall& call, Options& options) {
  const auto count = options.get<Index>("count");
  const auto sequence = read_keywords<SampleOptions>(options);
  const auto box = options.get<Box3d>("box");
  return with_real(call.is_far(), [&]<class Real>(Real) {
    return call.run([&](Context& context) {
      return Tensor::adopt(sample_box<Real>(context, box, count, sequence), call.device());
    });
  });
}

PackageObject<"MixedSamples"> draw_mix(SceneCall& call, Options& options) {
  const auto count = options.get<Index>("count");
  const auto chosen = read_keywords<MixOptions>(options);
  const auto region = read_keywords<Region>(options);
  call.prepare_meshes();
  return with_real(call.is_far(), [&]<class Real>(Real) {
    BasicMixedSamples<Real> mix = call.run([&](Context& context) {
      return sample_mix<Real>(context, call.scene(), count, chosen, region);
    });
    return construct<"MixedSamples">(
        "point"_a = adopt_array(mix.point, call.device()),
        "normal"_a =
            chosen.normals ? nb::object(adopt_array(mix.normal, call.device())) : nb::none(),
        "counts"_a = nb::tuple(nb::cast(mix.counts)), "box"_a = mix.box, "sigma"_a = mix.sigma);
  });
}

Box3d padded_bounds(SceneCall& call, Options& options) {
  const auto share = options.get<double>("padding");
  require(share >= 0 && std::isfinite(share), "padded_bounds: padding cannot be {}", share);
  require(!call.scene().bounds().empty(), "the scene has no triangles to put a box round");
  return padded(call.scene().bounds(), share);
}

Box3d grid_box(SceneCall& call, Options& options) {
  return cubic_grid(padded_bounds(call, options), options.get<Vec3i>("size")).box;
}

PackageObject<"SignRule"> name_rule(SceneCall& call, Options& /*options*/) {
  prepare_sign_rule(call);
  return to_python(
      call.run([&](Context& context) { return choose_sign_rule(context, call.scene()); }));
}

}  // namespace

void bind_points(nb::module_& module) {
  bind_query(module, "distance", measure);
  bind_query(module, "contains", test_points);
  bind_query(module, "distance_grid", measure_grid);
  bind_query(module, "contains_grid", test_grid);
  bind_query(module, "sample_surface", draw_from_surface);
  bind_query(module, "sample_near_surface", draw_from_surface);
  bind_query(module, "sample_box", draw_from_box);
  bind_query(module, "sample_mix", draw_mix);
  bind_query(module, "padded_bounds", padded_bounds);
  bind_query(module, "grid_box", grid_box);
  bind_query(module, "choose_sign_rule", name_rule);
}

}  // namespace trilume::python

// Point queries and sampling.

#include "trilume/spatial/distance.h"
#include "trilume/spatial/options.h"
#include "trilume/spatial/sample.h"

#include "bindings/bindings.h"
#include "core/parallel/batches.h"
#include "core/require.h"

namespace trilume::python {
namespace {

SignRule choose_rule(SceneCall& call) {
  SceneHandle& handle = call.handle();
  if (std::exchange(handle.checked_at, handle.refits) != handle.refits) call.prepare_meshes();
  return call.run([&](Context& context) { return choose_sign_rule(context, call.scene()); });
}

/// Chosen once, for all batches.
SignRule read_sign(SceneCall& call, Options& options) {
  SignRule rule = SignRule::automatic;
  options.read("sign", rule);
  return rule == SignRule::automatic ? choose_rule(call) : rule;
}

DistanceOptions read_distance_options(SceneCall& call, Options& options) {
  DistanceOptions chosen;
  options.read("max_distance", chosen.max_distance);
  if (!options.find("sign").is_none()) chosen.sign = read_sign(call, options);
  return chosen;
}

/// Calls `query(points, results)` with a view of the points, in the precision that they and the
/// scene need.
template <class Query>
nb::list with_points(SceneCall& call, Options& options, const Query& query) {
  const Given given = borrow(call, options.find("points"), "points");
  const Shape rows = given.rows(call, {3});
  return with_real(given.needs_float64() || call.is_far(), [&]<class Real>(Real) {
    const Tensor points = conform<Vec3<Real>>(call, given, rows);
    Results results(call, options.find("out"), rows, {&points});
    return query(points.view<const Vec3<Real>>(), results);
  });
}

nb::list measure(SceneCall& call, Options& options) {
  const DistanceOptions chosen = read_distance_options(call, options);
  return with_points(
      call, options, [&]<class Real>(View<const Vec3<Real>> points, Results& results) {
        const BasicDistancesView<Real> found{
            results.add<float>("distance"), results.add<std::int32_t>("triangle"),
            results.add<std::int32_t>("instance"), results.add<Vec3<Real>>("point"),
            results.add<Vec2f>("uv")};
        nb::list all = results.finish();
        call.run([&](Context& context) {
          in_batches(context, "measuring", points.size(), 1, [&](Index first, Index count) {
            distance(context, call.scene(), part_of(points, first, count), chosen,
                     BasicDistancesView<Real>{part_of(found.distance, first, count),
                                              part_of(found.triangle, first, count),
                                              part_of(found.instance, first, count),
                                              part_of(found.point, first, count),
                                              part_of(found.uv, first, count)});
          });
        });
        return all;
      });
}

nb::list test_points(SceneCall& call, Options& options) {
  const SignRule rule = read_sign(call, options);
  return with_points(call, options, [&](auto points, Results& results) {
    const View<std::uint8_t> inside = results.add<std::uint8_t>("out", number_type<bool>);
    call.run([&](Context& context) {
      in_batches(context, "measuring", points.size(), 1, [&](Index first, Index count) {
        contains(context, call.scene(), part_of(points, first, count), rule,
                 part_of(inside, first, count));
      });
    });
    return results.finish();
  });
}

Grid read_grid(SceneCall& call, Options& options) {
  return {value_of<Box3d>(options.find("box"), call.argument("box")),
          value_of<Vec3i>(options.find("size"), call.argument("size"))};
}

Tensor measure_grid(SceneCall& call, Options& options) {
  const Grid grid = read_grid(call, options);
  const DistanceOptions chosen = read_distance_options(call, options);
  return call.run([&](Context& context) {
    return Tensor::adopt(distance(context, call.scene(), grid, chosen), call.device(),
                         {grid.size.x, grid.size.y, grid.size.z});
  });
}

Tensor test_grid(SceneCall& call, Options& options) {
  const Grid grid = read_grid(call, options);
  const SignRule rule = read_sign(call, options);
  Tensor inside = call.run([&](Context& context) {
    return Tensor::adopt(contains(context, call.scene(), grid, rule), call.device(),
                         {grid.size.x, grid.size.y, grid.size.z});
  });
  inside.type = number_type<bool>;
  return inside;
}

struct Draw {
  Index count = 0;
  SampleOptions sequence;

  Draw(const Call& call, Options& options)
      : count(value_of<Index>(options.find("count"), call.argument("count"))) {
    options.read("seed", sequence.seed);
    options.read("first", sequence.first);
  }
};

nb::list draw_from_surface(SceneCall& call, Options& options) {
  const Draw draw(call, options);
  std::optional<double> sigma;
  options.read("sigma", sigma);
  call.prepare_meshes();
  return with_real(call.is_far(), [&]<class Real>(Real) {
    BasicSurfaceSamples<Real> samples = call.run([&](Context& context) {
      return sigma ? sample_near_surface<Real>(context, call.scene(), draw.count, *sigma,
                                               draw.sequence)
                   : sample_surface<Real>(context, call.scene(), draw.count, draw.sequence);
    });
    return adopt_all(call.device(), samples.point, samples.triangle, samples.instance, samples.uv,
                     samples.normal);
  });
}

Tensor draw_from_box(SceneCall& call, Options& options) {
  const Draw draw(call, options);
  const auto box = value_of<Box3d>(options.find("box"), call.argument("box"));
  return with_real(call.is_far(), [&]<class Real>(Real) {
    return call.run([&](Context& context) {
      return Tensor::adopt(sample_box<Real>(context, box, draw.count, draw.sequence),
                           call.device());
    });
  });
}

Record draw_mix(SceneCall& call, Options& options) {
  const auto count = value_of<Index>(options.find("count"), call.argument("count"));
  const auto chosen = read_keywords<MixOptions>(options);
  const auto region = read_keywords<Region>(options);
  call.prepare_meshes();
  return with_real(call.is_far(), [&]<class Real>(Real) {
    BasicMixedSamples<Real> mix = call.run([&](Context& context) {
      return sample_mix<Real>(context, call.scene(), count, chosen, region);
    });
    const auto adopt = [&](auto& buffer) {
      return to_array(Tensor::adopt(std::move(buffer), call.device()));
    };
    return named(nb::arg("point") = adopt(mix.point),
                 nb::arg("normal") = chosen.normals ? adopt(mix.normal) : nb::none(),
                 nb::arg("counts") = nb::tuple(nb::cast(mix.counts)), nb::arg("box") = mix.box,
                 nb::arg("sigma") = mix.sigma);
  });
}

Box3d padded_bounds(SceneCall& call, Options& options) {
  const auto share = value_of<double>(options.find("padding"), call.argument("padding"));
  require(share >= 0 && std::isfinite(share), "padded_bounds: padding cannot be {}", share);
  require(!call.scene().bounds().empty(), "the scene has no triangles to put a box round");
  return padded(call.scene().bounds(), share);
}

Box3d grid_box(SceneCall& call, Options& options) {
  return cubic_grid(padded_bounds(call, options),
                    value_of<Vec3i>(options.find("size"), call.argument("size")))
      .box;
}

std::string_view name_rule(SceneCall& call, Options& /*options*/) {
  return choice_name(choose_rule(call));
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

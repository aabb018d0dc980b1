// "block", at sizes from ten thousand to ten million points, and a ball simulated and filmed.

#include <fmt/format.h>

#include "trilume/mesh/shapes.h"
#include "trilume/mesh/transform.h"
#include "trilume/softbody/film.h"

#include "harness.h"

namespace trilume::bench {
namespace {

using softbody::Body;
using softbody::Integrator;
using softbody::Simulation;
using softbody::World;

constexpr double spacing = 0.01;

/// The block spins, so that every point is strained.
World block(Context& context, int side) {
  const double size = side * spacing;
  return {.gravity = {},
          .bodies = {Body{.mesh = std::make_shared<Mesh>(make_box(context, {size, size, size})),
                          .spacing = spacing,
                          .material = {.young = 1e6},
                          .spin = Vec3d{100, 200, 300} / size}}};
}

struct Cost {
  Index points;
  double set_up_ms;
  double step_ms;
  double bytes;
};

/// Times frames of about 100 steps, including all the work between steps.
Cost time_steps(Context& context, const World& world) {
  context.reset_peak_memory();
  const std::size_t before = context.memory_usage().current_bytes;
  std::unique_ptr<Simulation> made;
  const double set_up_ms = elapsed_ms([&] {
    made = std::make_unique<Simulation>(context, world);
    context.synchronize();
  });
  Simulation& simulation = *made;
  const softbody::Measures first = simulation.measure(context, 0);
  std::vector<double> step_ms;
  for (double spent = 0; step_ms.size() < 3 || (step_ms.size() < 11 && spent < 1000);) {
    const Index steps = simulation.steps();
    const double ms = elapsed_ms([&] {
      simulation.advance_to(context, simulation.time() + 100 * simulation.time_step());
      context.synchronize();
    });
    step_ms.push_back(ms / static_cast<double>(simulation.steps() - steps));
    spent += ms;
  }
  const softbody::Measures last = simulation.measure(context, 0);
  check(last.elastic_energy > 0 && length(last.angular_momentum - first.angular_momentum) <
                                       0.02 * length(first.angular_momentum),
        "the block's angular momentum");
  const Index points = simulation.point_count(0);
  return {points, set_up_ms, median(step_ms),
          static_cast<double>(context.memory_usage().peak_bytes - before) /
              static_cast<double>(points)};
}

void print_cost(Context& context, std::string_view name, const World& world) {
  const Cost cost = time_steps(context, world);
  print_row(fmt::format("{} | {} | {} | {:.1f} | {:.3f} | {:.1f} | {:.0f}", context.device().name(),
                        name, cost.points, cost.set_up_ms, cost.step_ms,
                        static_cast<double>(cost.points) / cost.step_ms / 1000, cost.bytes));
}

void run_variants(Context& context) {
  const auto run = [&](std::string_view name, const auto& change) {
    World world = block(context, 100);
    change(world, world.bodies[0].material);
    print_cost(context, name, world);
  };
  using softbody::Material;
  run("no self-contact", [](World& world, Material&) { world.bodies[0].self_contact = false; });
  run("damped", [](World&, Material& material) { material.damping = 1e-5; });
  run("plastic", [](World&, Material& material) { material.yield_stress = 2e4; });
  run("breakable", [](World&, Material& material) { material.fracture_strain = 0.5; });
  run("RK4", [](World& world, Material&) { world.integrator = Integrator::rk4; });
}

void film_ball(Context& context) {
  Mesh mesh = make_sphere(context, 0.1, 320, 158);
  transform(context, Matrix4::translation({0, 0, 0.4}), mesh);
  const Index triangles = mesh.triangles.size();
  const World world{.duration = 2,
                    .ground = softbody::Ground{},
                    .bodies = {Body{.mesh = std::make_shared<Mesh>(std::move(mesh)),
                                    .spacing = 0.00442,
                                    .material = {.density = 1000, .young = 1e5, .poisson = 0.3}}}};
  Simulation simulation(context, world);
  softbody::Film film(context, simulation, {.camera = {.width = 1920, .height = 1080}});
  double simulating = 0;
  double rendering = 0;
  double slowest = 0;
  for (Index frame = 0; frame < frame_count(world); ++frame) {
    const double steps = elapsed_ms([&] {
      simulation.advance_to(context, frame_time(world, frame));
      context.synchronize();
    });
    const double picture = elapsed_ms([&] {
      film.render(context, simulation);
      context.synchronize();
    });
    simulating += steps;
    rendering += picture;
    if (frame > 0) slowest = std::max(slowest, steps + picture);
  }
  const Box3d bounds = simulation.measure(context, 0).bounds;
  check(bounds.min.z > 0 && bounds.max.z < 0.55, "the ball's place");
  const auto frames = static_cast<double>(frame_count(world));
  print_row(fmt::format("{} | {} | {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.2f}",
                        context.device().name(), simulation.point_count(0), triangles,
                        simulation.steps(), simulating / (frames - 1), rendering / frames, slowest,
                        1000 * world.duration / (simulating + rendering)));
}

}  // namespace

void run_soft_bodies(Setup& setup) {
  print_table(
      "Soft bodies",
      "Device | Block | Points | Set-up ms | ms a step | M point-steps/s | Peak bytes a point");
  for (Context* context : setup.contexts()) {
    const bool on_gpu = context->device().is_cuda();
    time_steps(*context, block(*context, 8));
    for (const int side : {22, 46, 100, 216}) {
      if (side <= 100 || on_gpu) print_cost(*context, "elastic", block(*context, side));
    }
    if (on_gpu) run_variants(*context);
  }
}

void run_soft_ball(Setup& setup) {
  print_table("A soft ball, filmed at 1080p for 2 s",
              "Device | Points | Triangles | Steps | Simulate ms a frame | Render ms a frame | "
              "Slowest frame ms | Times real time");
  for (Context* context : setup.contexts()) film_ball(*context);
}

}  // namespace trilume::bench

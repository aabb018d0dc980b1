#include "softbody/contact/contact.h"

#include <algorithm>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/contact/contact_kernels.h"
#include "softbody/setup/fill.h"
#include "spatial/scene_state.h"

namespace trilume::softbody {
namespace {

template <class Wall>
WallProperties properties_of(const Wall& wall) {
  return {static_cast<float>(wall.friction), static_cast<float>(wall.temperature.value_or(NAN))};
}

bool has_pairs(const State& state) {
  return state.bodies.size() > 1 || state.bodies[0].given->self_contact;
}

double pin_speed(const State& state, const BodyState& body) {
  double speed = 0;
  for (const PinTrack& pin : body.pins)
    speed = std::max(speed, pin.top_speed(state.time, length(body.stats.places.size())));
  return speed;
}

void find_pairs(Context& context, State& state, double time) {
  upload_contact_bodies(context, state, time);
  Contacts& contacts = state.contacts;
  if (contacts.normals.empty()) {
    contacts.normals = Buffer<Vec3f>(context, state.size());
    contacts.slips = Buffer<Vec3f>(context, state.size());
    fill_fields(context, contacts.slips.view(), 0);
  }
  const PairsView pairs = pairs_at(state, state.now(), time);
  Index version = 0;
  for (const BodyState& body : state.bodies) version += body.bonds_version;
  if (version != contacts.touching_version) {
    Buffer<std::uint32_t> flags(context, state.size());
    for_each(context, state.size(), FlagTouching{pairs, flags});
    contacts.touching = list_flagged(context, flags);
    contacts.touching_version = version;
  }
  Buffer<GridPoint> points(context, contacts.touching.size());
  for_each(context, points.size(),
           ListTouching{pairs, contacts.touching, points, contacts.normals});

  const auto spacing =
      static_cast<float>(std::ranges::max_element(state.world.bodies, {}, &Body::spacing)->spacing);
  const auto margin = static_cast<float>(pair_margin(state));
  const PointGrid grid(context, points, touch_reach * spacing + margin);
  const PairFinder finder{pairs, grid.view(), spacing, margin};
  const int parts = context.device().is_cuda() && points.size() < 100'000 ? 9 : 1;
  Buffer<std::uint32_t> sizes(context, state.size());
  fill_words(context, sizes, 0);
  for_each(context, points.size() * parts, CountPairs{finder, contacts.touching, parts, sizes});
  contacts.near = write_lists(context, std::move(sizes), finder);
}

void find_walls(Context& context, State& state, const Scene& obstacles, double time) {
  for (BodyState& body : state.bodies) {
    with_scene_view(obstacles, [&]<class SceneView>(const SceneView& scene) {
      for_each(context, body.count,
               FindWalls<SceneView>{scene, state.view(body), part_of(body, state.now()).u,
                                    body.has_melted, body.origin_at(time) - obstacles.origin(),
                                    body.walls});
    });
  }
}

}  // namespace

void set_up_obstacles(Context& context, State& state) {
  if (state.world.obstacles.empty()) return;
  std::vector<std::shared_ptr<const Mesh>> meshes;
  std::vector<WallProperties> obstacle_properties;
  for (const Obstacle& obstacle : state.world.obstacles) {
    meshes.push_back(obstacle.mesh);
    obstacle_properties.push_back(properties_of(obstacle));
  }
  const Scene& obstacles = state.contacts.obstacles.emplace(context, std::move(meshes));
  state.contacts.obstacle_properties = to_device(context, obstacle_properties);
  for (BodyState& body : state.bodies) body.walls = Buffer<Walls>(context, body.count);
  find_walls(context, state, obstacles, state.time);
}

double least_spacing(const State& state) {
  return std::ranges::min_element(state.world.bodies, {}, &Body::spacing)->spacing;
}

double pair_margin(const State& state) {
  // A wider margin means fewer searches, but in broken or molten material it lists every neighbour.
  const bool can_be_wide = state.world.integrator != Integrator::implicit &&
                           std::ranges::all_of(state.bodies, &BodyState::is_whole);
  return (can_be_wide ? 1.4 : 0.68) * least_spacing(state);
}

double wall_margin(const State& state) { return 0.5 * least_spacing(state); }

double closing_speed(const State& state) {
  Box3d velocities;
  double pins = 0;
  for (const BodyState& body : state.bodies) {
    velocities = merged(velocities, body.velocities());
    pins = std::max(pins, pin_speed(state, body));
  }
  // A wall may stop one piece while the next comes on.
  if (state.has_walls() && (state.bodies.size() > 1 || !state.bodies[0].is_whole()))
    velocities = merged(velocities, Vec3d{});
  return std::max(length(velocities.size()), pins);
}

double top_speed(const State& state) {
  double speed = 0;
  for (const BodyState& body : state.bodies)
    speed = std::max({speed, body.top_speed(), pin_speed(state, body)});
  return speed;
}

void upload_contact_bodies(Context& context, State& state, double time) {
  if (!has_pairs(state)) return;
  const BodyState& leader = state.bodies[0];
  std::vector<ContactBody> rows;
  for (BodyState& body : state.bodies) {
    const BodyView view = state.view(body);
    rows.push_back({.home = cast<float>(body.home - leader.home),
                    .offset = cast<float>(body.origin_at(time) - leader.origin_at(time)),
                    .velocity = cast<float>(body.frame.velocity - leader.frame.velocity),
                    .spacing = view.spacing,
                    .density = view.density,
                    .wave_modulus = view.elasticity.wave_modulus(),
                    .friction = static_cast<float>(body.given->friction),
                    .self_contact = body.given->self_contact,
                    .is_whole = body.is_whole(),
                    .has_melted = body.has_melted,
                    .has_all_bonds = body.is_whole() && !body.has_gaps,
                    .first = static_cast<std::uint32_t>(body.first),
                    .bonds = view.bonds});
  }
  state.contacts.bodies = queue_upload(context, rows);
  state.contacts.bodies_time = time;
}

void update_contacts(Context& context, State& state, double time, double dt) {
  Contacts& contacts = state.contacts;
  if (has_pairs(state)) {
    const double travel = closing_speed(state) * dt;
    contacts.pair_travel += travel;
    if (contacts.pair_travel > pair_margin(state)) {
      find_pairs(context, state, time);
      contacts.pair_travel = travel;
    }
  }
  if (contacts.obstacles) {
    const double travel = top_speed(state) * dt;
    contacts.wall_travel += travel;
    if (contacts.wall_travel > wall_margin(state)) {
      find_walls(context, state, *contacts.obstacles, time);
      contacts.wall_travel = travel;
    }
  }
}

void update_slips(Context& context, State& state, double time, double dt) {
  const Contacts& contacts = state.contacts;
  if (contacts.near.items.empty()) return;
  for_each(
      context, contacts.touching.size(),
      UpdateSlips{pairs_at(state, state.now(), time), contacts.touching, static_cast<float>(dt)});
}

void invalidate_contacts(State& state) {
  state.contacts.pair_travel = state.contacts.wall_travel = INFINITY;
}

PairsView pairs_at(State& state, const Motion& motion, double time) {
  Contacts& contacts = state.contacts;
  return {contacts.bodies,
          state.rest,
          state.start,
          state.traits,
          contacts.near.view(),
          contacts.normals,
          contacts.slips,
          motion,
          static_cast<float>(time - contacts.bodies_time)};
}

BoundaryConditions wall_conditions(const State& state, const BodyState& body, double time) {
  const Vec3d origin = body.origin_at(time);
  BoundaryConditions boundary{.gravity = cast<float>(state.world.gravity),
                              .frame_velocity = cast<float>(body.frame.velocity),
                              .drag = static_cast<float>(body.given->drag),
                              .walls = body.walls,
                              .obstacles = state.contacts.obstacle_properties,
                              .first = static_cast<std::uint32_t>(body.first)};
  if (const std::optional<Ground>& ground = state.world.ground) {
    boundary.has_ground = true;
    boundary.ground_height = static_cast<float>(ground->height - origin.z);
    boundary.ground = properties_of(*ground);
  }
  if (state.contacts.obstacles)
    boundary.to_obstacles = cast<float>(origin - state.contacts.obstacles->origin());
  return boundary;
}

}  // namespace trilume::softbody

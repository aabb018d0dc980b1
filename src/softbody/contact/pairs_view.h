#pragma once

// Penalty contact between points that no bond joins: a spring and a damper along the normal, and a
// tangential spring that Coulomb friction limits (Cundall and Strack 1979, "A discrete numerical
// model for granular assemblies"). Points are numbered over all bodies here.

#include "softbody/body_view.h"

namespace trilume::softbody {

/// Points of one body that start closer than this many spacings are taken to have material between
/// them.
constexpr float close_at_rest = 4;

/// The range of contact, in spacings. It is above 1, since points that first touch may not be right
/// opposite each other.
constexpr float touch_reach = 1.2f;

/// Returns whether a point is at its body's surface or at a crack, or may have flowed there.
TRILUME_INLINE bool can_touch(float depth_in_spacings, std::uint32_t bonds, bool has_melted) {
  constexpr std::uint32_t bonds_inside = 26;
  return has_melted || depth_in_spacings < 1.25f || bonds < bonds_inside;
}

/// What other bodies know of a body, at the start of a block of steps.
struct ContactBody {
  /// Where its frame started, where it is, and its velocity, each relative to the first body's.
  Vec3f home;
  Vec3f offset;
  Vec3f velocity;
  float spacing;
  float density;
  float wave_modulus;
  float friction;
  bool self_contact;
  bool is_whole;
  bool has_melted;
  /// Whether every two points within reach of each other are bonded.
  bool has_all_bonds;
  std::uint32_t first;
  NeighborListsView bonds;
};

/// The contact of a point with another that it may press on.
struct Contact {
  std::uint32_t other;
  /// The normal points from the other point toward this one.
  Vec3f normal;
  /// The gap is negative when they overlap.
  float gap;
  /// The velocity of the point's frame, relative to the other's.
  Vec3f frame_velocity;
  float friction;
  float stiffness;
  /// The stiffness times the time that sound takes to cross a spacing. It scales the dampers.
  float impedance;
};

struct Overlap {
  Vec3f normal;
  float gap;
  /// The stiffness of its spring, as a multiple of the material's.
  float strength;
};

/// Returns the part of a vector that is at right angles to a unit one.
TRILUME_INLINE Vec3f across(Vec3f unit, Vec3f vector) {
  return fused_add(vector, unit, -fused_dot(vector, unit));
}

struct PairsView {
  /// The tangential stiffness of a contact that sticks, over its normal stiffness.
  static constexpr float grip = 0.5f;

  Span<const ContactBody> bodies;
  Span<Rest> rest;
  Span<const Start> start;
  Span<const Traits> traits;
  /// The Verlet lists: the points that may come within range before the next search.
  NeighborListsView near;
  /// The outward normals when the lists were made. They are shorter at edges, and zero where there
  /// is no clear way out.
  Span<const Vec3f> normals;
  /// The stretch of each point's tangential spring: how far it has slid on what it touches, up to
  /// where friction gives way.
  Span<Vec3f> slips;
  Motion motion;
  /// The time since `bodies` were uploaded.
  float elapsed;

  TRILUME_INLINE bool has_any(Index i) const { return !near.items.empty() && near.sizes[i] > 0; }

  /// Calls `visit(contact)` for each of a point's contacts whose gap is below `margin`.
  template <class Visit>
  TRILUME_INLINE void visit_contacts(Index i, float margin, const Visit& visit) const {
    if (!has_any(i)) return;
    const ContactBody& own = bodies[traits[i].body];
    const Rest point = rest[i];
    const Vec3f u = motion.u[i].value;
    for (const std::uint32_t j : near.of(i)) {
      const ContactBody& other = bodies[traits[j].body];
      const Vec3f drift = own.velocity - other.velocity;
      const Vec3f apart = fused_add(own.offset - other.offset, drift, elapsed) +
                          (point.position - rest[j].position) + (u - motion.u[j].value);
      const float spacing = maximum(own.spacing, other.spacing);
      const float farthest = 1.7f * spacing + margin;
      if (!(fused_dot(apart, apart) < farthest * farthest)) continue;
      const Overlap overlap = find_overlap(own, i, other, j, apart);
      if (!(overlap.gap < margin && overlap.strength > 0)) continue;

      const float scale = other.spacing / own.spacing;
      const float volume = minimum(rest[j].fill * (scale * scale * scale) / point.fill, 1.0f);
      const float spring = minimum(own.wave_modulus, other.wave_modulus) / (spacing * spacing);
      const float share = volume * overlap.strength;
      visit(Contact{
          .other = j,
          .normal = overlap.normal,
          .gap = overlap.gap,
          .frame_velocity = drift,
          .friction = minimum(own.friction, other.friction),
          .stiffness = share * spring,
          .impedance = share * std::sqrt(spring) * std::sqrt(minimum(own.density, other.density))});
    }
  }

  /// Points that start closer than they should only resist coming closer still.
  TRILUME_INLINE Overlap find_overlap(const ContactBody& own, Index i, const ContactBody& other,
                                      Index j, Vec3f apart) const {
    const float spacing = maximum(own.spacing, other.spacing);
    const Vec3f at_start = own.home - other.home + (start[i].position - start[j].position);
    const float first_distance = length(at_start);
    const Vec3f out = normalized(normals[j] - normals[i]);
    const float along = fused_dot(apart, out);
    // The two faces of a thin or squashed wall are back to back, which is no overlap.
    const bool may_face =
        &own != &other || (first_distance > close_at_rest * spacing && along > -0.25f * spacing);
    if (!may_face || !(fused_dot(normalized(normals[i]), normalized(normals[j])) < -0.3f))
      return {normalized(apart), length(apart) - minimum(spacing, first_distance), 0.5f};

    // Springs along the line between points would make surfaces rough, and let one's points slip
    // through the gaps of the other's. These act across the surfaces, and their weights add up to
    // nearly the same wherever a point lies over a lattice.
    const Vec3f aside = across(out, apart) / spacing;
    const float weight = maximum(1 - fused_dot(aside, aside), 0.0f);
    float range = start[i].radius(own.spacing) + start[j].radius(other.spacing);
    if (first_distance < 1.5f * spacing)
      range = minimum(range, std::fabs(fused_dot(at_start, out)));
    return {out, along - range, weight * weight};
  }

  TRILUME_INLINE Vec3f velocity_at(Index i, const Contact& contact) const {
    return motion.v[i].value - motion.v[contact.other].value + contact.frame_velocity;
  }

  TRILUME_INLINE Vec3f force(Index i) const {
    Vec3f sum{};
    visit_contacts(i, 0, [&](const Contact& contact) {
      const Vec3f velocity = velocity_at(i, contact);
      const float parting = fused_dot(velocity, contact.normal);
      const float spring = -contact.stiffness * contact.gap;
      const float normal_force =
          spring + maximum(minimum(-0.5f * contact.impedance * parting, spring), -spring);
      const Vec3f slip = (slips[i] - slips[contact.other]) * 0.5f;
      const Vec3f hold = across(contact.normal, velocity * (0.5f * contact.impedance) +
                                                    slip * (grip * contact.stiffness));
      const float size = length(hold);
      const float most = contact.friction * normal_force;
      sum += contact.normal * normal_force - hold * (size > most ? most / size : 1);
    });
    return sum;
  }

  /// Returns the stretch of a point's tangential spring after a step of `dt`.
  TRILUME_INLINE Vec3f next_slip(Index i, float dt) const {
    float stiffness = 0;
    float most = 0;
    Vec3f velocity{};
    Vec3f normal{};
    visit_contacts(i, 0, [&](const Contact& contact) {
      stiffness += contact.stiffness;
      most -= contact.friction * contact.stiffness * contact.gap;
      velocity = fused_add(velocity, velocity_at(i, contact), contact.stiffness);
      normal = fused_add(normal, contact.normal, contact.stiffness);
    });
    if (stiffness == 0) return {};
    const Vec3f slip =
        across(normalized(normal / stiffness), fused_add(slips[i], velocity, dt / stiffness));
    const float hold = grip * stiffness * length(slip);
    return hold > most ? slip * (most / hold) : slip;
  }
};

}  // namespace trilume::softbody

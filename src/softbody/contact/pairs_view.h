#pragma once

// Contact between points that no bond joins. Points are numbered over all bodies here.

#include "softbody/body_view.h"

namespace trilume::softbody {

/// In spacings: points of one body that start closer are taken to have material between them.
constexpr float close_at_rest = 4;

/// In spacings: how far apart points matter at first touch, when they are not right opposite.
constexpr float touch_reach = 1.2f;

/// Whether a point is at its body's surface or at a crack, or may have flowed there.
TRILUME_INLINE bool can_touch(float depth_in_spacings, std::uint32_t bonds, bool has_melted) {
  constexpr std::uint32_t bonds_inside = 26;
  return has_melted || depth_in_spacings < 1.25f || bonds < bonds_inside;
}

/// What other bodies know of a body, at the start of a block of steps.
struct Partner {
  /// Where its frame started and where it is, from those of the first body.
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
  ListsView bonds;
};

/// A point and another that it may press on.
struct Touch {
  std::uint32_t other;
  /// Toward the point.
  Vec3f normal;
  /// Negative when they overlap.
  float gap;
  /// Of the point's frame, relative to the other's.
  Vec3f frame_velocity;
  float friction;
  float stiffness;
  /// The stiffness times the time that sound takes to cross a spacing. It scales the dampers.
  float impedance;
};

struct Overlap {
  Vec3f normal;
  float gap;
  /// Of its spring, in moduli.
  float strength;
};

/// The part of a vector at right angles to a unit one.
TRILUME_INLINE Vec3f across(Vec3f unit, Vec3f vector) {
  return fused_add(vector, unit, -fused_dot(vector, unit));
}

struct PairsView {
  /// The stiffness of a contact that sticks, over that against pressing.
  static constexpr float grip = 0.5f;

  Span<const Partner> partners;
  Span<Rest> rest;
  Span<const Start> start;
  Span<const Traits> traits;
  /// The points that may come within range before the lists are made again.
  ListsView near;
  /// Out of the material when the lists were made. They are shorter at edges, and zero where there
  /// is no clear way out.
  Span<const Vec3f> normals;
  /// How far each has slid on what it touches, up to where friction gives way.
  Span<Vec3f> slips;
  Motion motion;
  /// Since `partners` were noted.
  float elapsed;

  TRILUME_INLINE bool has_any(Index i) const { return !near.items.empty() && near.sizes[i] > 0; }

  /// Leaves out those with a gap of more than `margin`.
  template <class Visit>
  TRILUME_INLINE void visit_touches(Index i, float margin, const Visit& visit) const {
    if (!has_any(i)) return;
    const Partner& own = partners[traits[i].body];
    const Rest point = rest[i];
    const Vec3f u = motion.u[i].value;
    for (const std::uint32_t j : near.of(i)) {
      const Partner& other = partners[traits[j].body];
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
      visit(Touch{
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
  TRILUME_INLINE Overlap find_overlap(const Partner& own, Index i, const Partner& other, Index j,
                                      Vec3f apart) const {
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

  TRILUME_INLINE Vec3f velocity_at(Index i, const Touch& touch) const {
    return motion.v[i].value - motion.v[touch.other].value + touch.frame_velocity;
  }

  TRILUME_INLINE Vec3f force(Index i) const {
    Vec3f sum{};
    visit_touches(i, 0, [&](const Touch& touch) {
      const Vec3f velocity = velocity_at(i, touch);
      const float parting = fused_dot(velocity, touch.normal);
      const float spring = -touch.stiffness * touch.gap;
      const float push =
          spring + maximum(minimum(-0.5f * touch.impedance * parting, spring), -spring);
      const Vec3f slip = (slips[i] - slips[touch.other]) * 0.5f;
      const Vec3f hold = across(
          touch.normal, velocity * (0.5f * touch.impedance) + slip * (grip * touch.stiffness));
      const float size = length(hold);
      const float most = touch.friction * push;
      sum += touch.normal * push - hold * (size > most ? most / size : 1);
    });
    return sum;
  }

  /// After a step of `dt`.
  TRILUME_INLINE Vec3f next_slip(Index i, float dt) const {
    float stiffness = 0;
    float most = 0;
    Vec3f velocity{};
    Vec3f normal{};
    visit_touches(i, 0, [&](const Touch& touch) {
      stiffness += touch.stiffness;
      most -= touch.friction * touch.stiffness * touch.gap;
      velocity = fused_add(velocity, velocity_at(i, touch), touch.stiffness);
      normal = fused_add(normal, touch.normal, touch.stiffness);
    });
    if (stiffness == 0) return {};
    const Vec3f slip =
        across(normalized(normal / stiffness), fused_add(slips[i], velocity, dt / stiffness));
    const float hold = grip * stiffness * length(slip);
    return hold > most ? slip * (most / hold) : slip;
  }
};

}  // namespace trilume::softbody

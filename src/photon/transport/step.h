#pragma once

// One step of a photon: its flight to the next triangle or bulk event, and what happens there.

#include "trilume/photon/propagate.h"

#include "photon/geometry/facet.h"
#include "photon/optics/surface_odds.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

/// All that a step reads and writes besides its photon.
struct StepRules {
  OpticsView optics;
  GeometryView geometry;
  /// Absorption lowers weights above this, which is infinite for an unweighted run.
  float least_weight;
  FirstScatter first_scatter;
  Velocity velocity;
  /// Whether a diffuse reflection divides the weight by its own probability.
  bool undoes_diffuse;
  PhotonLog hits;
  /// The least of all `conflict_key`s.
  std::uint64_t* first_conflict;
};

/// For a photon in one medium that reached a site with another.
TRILUME_INLINE std::uint64_t conflict_key(std::uint32_t site, std::uint16_t entered,
                                          std::uint16_t found) {
  return std::uint64_t{site} << 32 | std::uint64_t{entered} << 16 | found;
}

class Step {
 public:
  /// The hit is the nearest along the photon's ray.
  TRILUME_INLINE static void take(const StepRules& rules, const Hit& hit, Photon& photon) {
    const bool is_first = photon.steps++ == 0;
    photon.instance = photon.triangle = -1;
    if (!hit.found()) {
      photon.flags |= flag::no_hit;
      if (is_first && rules.first_scatter == FirstScatter::force) photon.weight = 0;
      return;
    }
    Step step(rules, hit, photon);
    if (step.fly(is_first ? rules.first_scatter : FirstScatter::free)) step.meet_boundary();
    if (!is_finite(photon.direction + photon.polarization))
      photon.flags |= flag::nan_abort | flag::no_hit;
  }

 private:
  TRILUME_INLINE Step(const StepRules& rules, const Hit& hit, Photon& photon)
      : rules_(rules),
        hit_(hit),
        photon_(photon),
        facet_(rules.geometry.facet(hit.instance, hit.triangle)),
        contact_(facet_, rules.geometry.placements[hit.instance].to_scene, hit, photon.direction),
        medium_(hit.crossing > 0 ? facet_.inside : facet_.outside),
        random_(stretch_for_step(photon.sequence, photon.steps)) {
    if (photon.medium != medium_ && photon.medium != nothing) {
      photon.met_other_medium = 1;
      atomic_min(*rules.first_conflict, conflict_key(site_index(), photon.medium, medium_));
    }
    photon.medium = medium_;
  }

  TRILUME_INLINE float value(Curve curve) const {
    return rules_.optics.curves.at(curve, photon_.wavelength);
  }
  TRILUME_INLINE float rate(Curve length) const { return 1 / maximum(value(length), 1e-30f); }
  TRILUME_INLINE std::uint32_t site_index() const {
    return rules_.geometry.site_index(hit_.instance, facet_);
  }
  TRILUME_INLINE bool is_weighted() const { return photon_.weight > rules_.least_weight; }
  TRILUME_INLINE Heading heading() const { return {photon_.direction, photon_.polarization}; }
  TRILUME_INLINE void turn(const Heading& to) {
    photon_.direction = to.direction;
    photon_.polarization = to.polarization;
  }

  /// For each millimetre: the chance of absorption, and the part of it that re-emits.
  struct Absorption {
    float all;
    float reemitted;
  };

  TRILUME_INLINE Absorption absorption_in(const Medium& medium) const {
    Absorption sum{0, 0};
    for (std::uint32_t k = 0; k < medium.absorbers; ++k) {
      const Absorber& absorber = rules_.optics.absorbers[medium.first_absorber + k];
      const float own = rate(absorber.absorption_length);
      sum = {sum.all + own, std::fma(own, value(absorber.reemission.probability), sum.reemitted)};
    }
    if (medium.absorbers == 0 || medium.sums_absorbers == 0)
      sum.all = maximum(rate(medium.absorption_length), sum.reemitted);
    return sum;
  }

  /// Returns whether the photon reaches the triangle.
  TRILUME_INLINE bool fly(FirstScatter scatter) {
    const Medium& medium = rules_.optics.media[medium_];
    const BitPair bits = draw_bits(random_);
    const Absorption absorption = absorption_in(medium);
    // Re-emission stays a matter of chance, because a weight cannot change its wavelength.
    const float drawn_rate = is_weighted() ? absorption.reemitted : absorption.all;
    const float to_absorption = exponential_from(bits.first) / drawn_rate;
    const float to_scatter = draw_scatter(value(medium.scattering_length), bits.second, scatter);
    const float distance = minimum(hit_.t, minimum(to_absorption, to_scatter));

    const float index =
        value(rules_.velocity == Velocity::group ? medium.group_index : medium.index);
    photon_.time += static_cast<double>(distance) * index * (1 / speed_of_light);
    if (drawn_rate != absorption.all)
      photon_.weight *= portable_exp((drawn_rate - absorption.all) * distance);
    if (to_absorption > hit_.t && to_scatter > hit_.t) return true;

    photon_.position = contact_.on_the_way(photon_.position, photon_.direction, hit_.t, distance);
    if (to_scatter < to_absorption) {
      turn(draw_rayleigh(random_, photon_.polarization));
      photon_.flags |= flag::rayleigh_scatter;
    } else {
      absorb_in(medium, drawn_rate, drawn_rate == absorption.reemitted);
    }
    return false;
  }

  TRILUME_INLINE float draw_scatter(float length, std::uint32_t bits, FirstScatter scatter) {
    if (scatter == FirstScatter::free) return length * exponential_from(bits);
    const float depth = hit_.t / maximum(length, 1e-30f);
    if (scatter == FirstScatter::forbid) {
      photon_.weight *= portable_exp(-depth);
      return INFINITY;
    }
    const float chance = length < 1e30f ? one_minus_exp(depth) : 0;
    photon_.weight *= chance;
    const float share = share_from(bits) * chance;
    return minimum(length * minus_log_of_rest(share, 1 - share), hit_.t);
  }

  TRILUME_INLINE void absorb_in(const Medium& medium, float drawn_rate, bool always_reemits) {
    const Reemission* chosen = nullptr;
    float left = medium.absorbers == 0 ? 0 : draw_shares(random_).x * drawn_rate;
    for (std::uint32_t k = 0; k < medium.absorbers && left > 0; ++k) {
      const Absorber& absorber = rules_.optics.absorbers[medium.first_absorber + k];
      const float own = rate(absorber.absorption_length) * value(absorber.reemission.probability);
      left -= own;
      if (own > 0 && (left <= 0 || always_reemits)) chosen = &absorber.reemission;
    }
    photon_.flags |= chosen == nullptr ? flag::bulk_absorb : flag::bulk_reemit;
    if (chosen != nullptr) reemit(*chosen);
  }

  TRILUME_INLINE void reemit(const Reemission& reemission) {
    const Vec2f shares = draw_shares(random_);
    photon_.wavelength = rules_.optics.curves.at(reemission.spectrum, shares.x);
    photon_.time += rules_.optics.curves.at(reemission.delay, shares.y);
    turn(draw_isotropic(random_));
  }

  enum class Outcome : std::uint8_t { detect, absorb, reemit, diffuse, specular, pass };

  /// The last that is possible takes whatever rounding leaves.
  TRILUME_INLINE static Outcome choose(const SurfaceOdds& odds, float share) {
    const float chances[] = {odds.detect,  odds.absorb,   odds.reemit,
                             odds.diffuse, odds.specular, odds.pass};
    Outcome chosen = Outcome::absorb;
    TRILUME_UNROLL
    for (int k = 0; k < 6; ++k) {
      if (share > 0 && chances[k] > 0) chosen = static_cast<Outcome>(k);
      share -= chances[k];
    }
    return chosen;
  }

  /// Records a hit where there is one, and ends the photon where it is lost.
  TRILUME_INLINE Outcome play(SurfaceOdds& odds, float share) {
    if (odds.detect > 0) {
      const float lost = odds.detect + odds.absorb;
      odds.detect = minimum(odds.detect * rules_.geometry.sites[site_index()].efficiency, lost);
      odds.absorb = lost - odds.detect;
    }
    const float kept = odds.reemit + odds.diffuse + odds.specular + odds.pass;
    const bool weighted = is_weighted();
    float scored = weighted ? photon_.weight * odds.detect : 0;
    if (weighted && kept > 0) {
      photon_.weight *= minimum(kept, 1.0f);
      odds.detect = odds.absorb = 0;
      share *= kept;
    }
    const Outcome outcome = choose(odds, share);
    if (outcome == Outcome::detect && !weighted) scored = photon_.weight;
    if (scored > 0) {
      if (Photon* entry = rules_.hits.add(photon_)) {
        entry->position = contact_.point;
        entry->weight = scored;
        entry->flags = photon_.flags | flag::surface_detect;
      }
    }
    return outcome;
  }

  TRILUME_INLINE void meet_boundary() {
    photon_.instance = hit_.instance;
    photon_.triangle = hit_.triangle;
    const std::uint16_t far_medium = hit_.crossing > 0 ? facet_.outside : facet_.inside;
    const Medium* media = rules_.optics.media;
    const Incidence at{contact_.normal, contact_.cosine, value(media[medium_].index),
                       value(media[far_medium].index)};
    const Vec2f shares = draw_shares(random_);
    const Vec3f arriving = photon_.direction;

    Outcome outcome = Outcome::pass;
    SurfaceOdds odds;
    const Coating* coating = nullptr;
    if (facet_.surface != nothing) {
      coating = &rules_.optics.coatings[facet_.surface];
      odds = surface_odds(rules_.optics, *coating, at, heading(), photon_.wavelength);
      outcome = play(odds, shares.x);
      if (outcome == Outcome::pass && coating->model != Model::plain)
        photon_.flags |= flag::surface_transmit;
    }

    bool crosses = false;
    if (outcome == Outcome::detect || outcome == Outcome::absorb) {
      photon_.flags |= outcome == Outcome::detect ? flag::surface_detect : flag::surface_absorb;
      photon_.position = contact_.point;
      return;
    }
    if (outcome == Outcome::diffuse) {
      turn(draw_lambertian(random_, at.normal));
      photon_.flags |= flag::reflect_diffuse;
      if (rules_.undoes_diffuse) photon_.weight /= odds.diffuse;
    } else if (outcome == Outcome::reemit) {
      reemit(coating->reemission);
      photon_.flags |= flag::surface_reemit;
      crosses = fused_dot(photon_.direction, at.normal) < 0;
    } else {
      const bool is_bare =
          outcome == Outcome::pass && (coating == nullptr || coating->model != Model::thin_film);
      crosses = reflect_or_refract(at, is_bare ? bare_boundary(at) : odds.factors, is_bare,
                                   outcome == Outcome::pass, shares.y);
    }
    photon_.position =
        crosses ? contact_.far_side() : contact_.near_side(photon_.position, arriving, hit_.t);
    if (crosses) photon_.medium = far_medium;
  }

  /// Returns whether the photon crosses, which at a bare boundary is yet to be drawn.
  TRILUME_INLINE bool reflect_or_refract(const Incidence& at, const BoundaryFactors& factors,
                                         bool is_bare, bool crosses, float share) {
    if (is_bare && at.index == at.far_index) return true;
    const SplitField field(heading(), at.normal);
    if (is_bare) crosses = factors.transmit.s > 0 && share > field.power(factors.reflect);
    turn(field.scaled(crosses ? refracted(photon_.direction, at) : reflected(photon_.direction, at),
                      crosses ? factors.transmit : factors.reflect));
    if (!crosses) photon_.flags |= flag::reflect_specular;
    return crosses;
  }

  const StepRules& rules_;
  const Hit& hit_;
  Photon& photon_;
  const Facet& facet_;
  Contact contact_;
  std::uint16_t medium_;
  Random random_;
};

}  // namespace trilume::photon

#include "photon/source/emission.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "core/math/random.h"
#include "core/parallel/parallel.h"
#include "core/require.h"
#include "core/text.h"
#include "photon/geometry/detector_state.h"
#include "photon/source/emission_kernels.h"
#include "photon/source/source_checks.h"
#include "photon/source/source_kernels.h"
#include "spatial/scene_state.h"

namespace trilume::photon {
namespace {

/// The logarithm of the Poisson probability of k. From 16 on it uses Stirling's series for k!.
double log_probability(double k, double mean) {
  if (k < 16) {
    double ratio = 1;
    for (int factor = 1; factor <= static_cast<int>(k); ++factor) ratio *= mean / factor;
    return portable_log(ratio) - mean;
  }
  return k * portable_log(mean / k) + (k - mean) - 0.5 * portable_log(2 * std::numbers::pi * k) -
         (1.0 / 12 - 1 / (360 * k * k)) / k;
}

/// Samples a Poisson distribution. Unlike `std::poisson_distribution`, it gives the same value on
/// every machine.
Index sample_poisson(Random& random, double mean) {
  if (mean < 10) {
    // Counts the arrivals of a Poisson process, whose intervals are exponential.
    Index count = 0;
    for (double left = mean; (left += portable_log(1 - random.uniform())) > 0;) ++count;
    return count;
  }
  // Algorithm PTRS of Hoermann (1993, "The transformed rejection method for generating Poisson
  // random variables").
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = random.uniform() - 0.5;
    const double v = 1 - random.uniform();
    const double margin = 0.5 - std::fabs(u);
    if (margin < 0.013 && v > margin) continue;
    const double k = std::floor((2 * a / margin + b) * u + mean + 0.43);
    if (k < 0) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if ((margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) ||
        portable_log(height) <= log_probability(k, mean))
      return static_cast<Index>(k);
  }
}

}  // namespace

/// Checks the sources, samples their counts, and lays their photons out as segments.
class Emission::Planner {
 public:
  Planner(Context& context, Emission& emission)
      : context_(context), emission_(emission), detector_(emission.detector_.state()) {}

  void add(const Source& source, bool is_alone) {
    if (const auto fault = find_fault(context_, source))
      refuse(fault->row < 0 ? fault->cause : fmt::format("row {}: {}", fault->row, fault->cause));
    const auto* given = std::get_if<GivenPhotons>(&source);
    if (given != nullptr && !given->photons.photon.empty() && !is_alone)
      refuse("photons that have their numbers must be the only source; leave out `photon`");
    emitters_.push_back(std::visit([&](const auto& each) { return emitter_of(each); }, source));
  }

  void finish(int repeats) {
    warnings_.warn(context_, emission_.detector_);
    if (!std::ranges::is_sorted(bursts_, {}, &Burst::event))
      std::ranges::stable_sort(bursts_, {}, &Burst::event);
    emission_.event_starts_ = {0};
    for (auto first = bursts_.begin(); first != bursts_.end();) {
      const auto last =
          std::ranges::upper_bound(first, bursts_.end(), first->event, {}, &Burst::event);
      const Index first_id = Index{first->event} * repeats;
      require(first_id + repeats - 1 <= INT32_MAX,
              "propagate: {} repeats of event {} need ids above {}", repeats, first->event,
              INT32_MAX);
      for (Index id = first_id; id < first_id + repeats; ++id)
        add_event(static_cast<std::int32_t>(id), {first, last});
      first = last;
    }
    emission_.device_event_ids_ = to_device(context_, event_ids_);
    emission_.segments_ = to_device(context_, segments_);
    emission_.emitters_ = to_device(context_, emitters_);
    emission_.curves_ = curves_.upload(context_);
  }

 private:
  /// A segment before its place is known.
  struct Burst {
    std::int32_t event;
    std::uint32_t emitter;
    EmissionKind kind;
    Index item;
    /// The number of photons; for a particle's light, the mean of its Poisson distribution.
    double count;
  };

  [[noreturn]] void refuse(std::string_view cause) const {
    throw ArgumentError(fmt::format("propagate: source {}: {}", emitters_.size(), cause));
  }

  void add_burst(Index event, EmissionKind kind, Index item, double count) {
    bursts_.push_back({static_cast<std::int32_t>(event),
                       static_cast<std::uint32_t>(emitters_.size()), kind, item, count});
  }

  void add_event(std::int32_t id, std::span<const Burst> bursts) {
    const Index start = emission_.event_starts_.back();
    Index number = 0;
    for (const Burst& burst : bursts) {
      require(static_cast<double>(start + number) + burst.count <= static_cast<double>(max_photons),
              "propagate: the sources emit more than 1e15 photons");
      auto count = static_cast<Index>(burst.count);
      if (burst.kind > EmissionKind::given) {
        Random random(emission_.seed_, stream::counts + id, &burst - bursts.data());
        count = sample_poisson(random, burst.count);
      }
      if (count == 0) continue;
      segments_.push_back({start + number, number, burst.item,
                           static_cast<std::uint32_t>(event_ids_.size()), id, burst.emitter,
                           burst.kind});
      number += count;
    }
    event_ids_.push_back(id);
    emission_.event_starts_.push_back(start + number);
  }

  template <class Point>
  Emitter point_emitter(const Point& source, const std::vector<Vec3d>& positions,
                        EmissionKind kind) {
    for (Index k = 0; k < std::ssize(positions); ++k)
      add_burst(source.event + k, kind, k, static_cast<double>(source.photons));
    const Buffer<Vec3d>& places = emission_.positions_.emplace_back(to_device(context_, positions));
    warnings_.add(positions);
    const double first_time = source.time.x().front();
    return {.wavelength = curves_.add_inverse(source.wavelength),
            .time = curves_.add_inverse(source.time, first_time),
            .first_time = first_time,
            .positions = places.data()};
  }

  Emitter emitter_of(const Isotropic& source) {
    return point_emitter(source, source.positions, EmissionKind::isotropic);
  }

  Emitter emitter_of(const Beam& beam) {
    Emitter emitter = point_emitter(beam, {beam.position}, EmissionKind::beam);
    emitter.direction = cast<float>(normalized(beam.direction));
    if (beam.polarization)
      emitter.polarization =
          orthonormalized(cast<float>(normalized(*beam.polarization)), emitter.direction);
    emitter.radius = static_cast<float>(beam.radius);
    return emitter;
  }

  Emitter emitter_of(const GivenPhotons& source) {
    warnings_.add(context_, source.photons);
    const Index count = source.photons.position.size();
    const std::vector<std::int32_t> events = to_host(context_, source.photons.event);
    std::vector<std::uint32_t> order;
    if (!std::ranges::is_sorted(events)) {
      order.resize(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return events[row]; });
    }
    const auto row_at = [&](Index place) { return order.empty() ? place : Index{order[place]}; };
    const auto event_at = [&](Index place) { return events.empty() ? 0 : events[row_at(place)]; };
    const std::vector<std::int64_t> numbers = to_host(context_, source.photons.photon);
    for (Index place = 1; place < std::ssize(numbers); ++place) {
      if (event_at(place) == event_at(place - 1) &&
          numbers[row_at(place)] <= numbers[row_at(place - 1)]) {
        refuse(fmt::format("row {}: photon numbers must rise within an event, but {} follows {}",
                           row_at(place), numbers[row_at(place)], numbers[row_at(place - 1)]));
      }
    }
    for (Index first = 0, last = 0; first < count; first = last) {
      last = events.empty() ? count : first + 1;
      while (last < count && event_at(last) == event_at(first)) ++last;
      add_burst(event_at(first), EmissionKind::given, first,
                static_cast<double>((last - first) * source.copies));
    }
    return {.given = arrays_of(source.photons),
            .order = emission_.orders_.emplace_back(to_device(context_, order)),
            .copies = source.copies};
  }

  Emitter emitter_of(const ParticleSteps& steps) {
    const auto& materials = detector_.geometry.materials;
    if (!steps.material.empty() && !materials.contains(steps.material))
      refuse(describe_unknown("material", steps.material, names_in(materials)));
    const Index count = steps.start.size();
    Buffer<StepYield>& yields = emission_.yields_.emplace_back(context_, count);
    const Scene& scene = detector_.solids.scene;
    with_scene_view(scene, [&]<class View>(const View& view) {
      for_each(context_, count,
               ComputeStepYields<View>{view, detector_.solids.view(), detector_.optics.view(),
                                       scene.origin(), arrays_of(steps),
                                       id_of(steps.material, materials), yields});
    });
    const std::vector<StepYield> found = to_host(context_, yields);
    const std::vector<std::int32_t> events = to_host(context_, steps.event);
    for (Index row = 0; row < count; ++row) {
      const std::int32_t event = events.empty() ? 0 : events[row];
      // This burst is added even if it has no light, so that the event exists.
      add_burst(event, EmissionKind::cherenkov, row, found[row].cherenkov);
      if (found[row].scintillation > 0)
        add_burst(event, EmissionKind::scintillation, row, found[row].scintillation);
    }
    warnings_.add(detector_.geometry, steps, found);
    return {.steps = arrays_of(steps), .yields = yields.data()};
  }

  Context& context_;
  Emission& emission_;
  const detail::DetectorState& detector_;
  CurveStore curves_;
  std::vector<Emitter> emitters_;
  SourceWarnings warnings_;
  std::vector<Burst> bursts_;
  std::vector<Segment> segments_;
  std::vector<std::int32_t> event_ids_;
};

Emission::Emission(Context& context, const Detector& detector, const std::vector<Source>& sources,
                   const Options& options)
    : detector_(detector), seed_(options.seed) {
  Planner planner(context, *this);
  for (const Source& source : sources) planner.add(source, sources.size() == 1);
  planner.finish(options.repeats);
}

void Emission::emit(Context& context, Index first, View<Photon> photons) const {
  for_each(context, photons.size(),
           Emit{segments_, emitters_.data(), curves_.view(), detector_.state().optics.view(),
                detector_.scene().origin(), seed_, first, photons});
}

}  // namespace trilume::photon

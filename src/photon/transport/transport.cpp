#include "photon/transport/transport.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "core/context_state.h"
#include "core/parallel/primitives.h"
#include "core/text.h"
#include "photon/geometry/detector_state.h"
#include "photon/transport/transport_kernels.h"
#include "spatial/scene_state.h"
#include "spatial/search_pool.h"

namespace trilume::photon {
namespace {

constexpr float weight_cutoff = 1e-4f;

Index largest_batch(const Context& context) {
  // A CPU's batch stays in its caches. The logs and their lists take as much again, several times.
  const Index best = context.device().is_cuda() ? 1 << 23 : Index{32768} * context.threads();
  const auto room = static_cast<Index>(context.state().pool->limit() / (16 * sizeof(Photon)));
  return std::clamp<Index>(room, 1, best);
}

void make_room(Context& context, Buffer<Photon>& buffer, Index size) {
  if (buffer.size() >= size) return;
  buffer = {};
  buffer = {context, size};
}

/// Calls `work` with the view that is fastest for photons.
template <class Work>
void with_view(const SolidStore& solids, const Work& work) {
  with_scene_view(solids.scene, [&]<class SceneView>(const SceneView& view) {
    if constexpr (has_instances<SceneView>) {
      work(solids.hints.view(view));
    } else {
      work(view);
    }
  });
}

void move_photons(Context& context, const SolidStore& solids, View<Photon> photons, int max_steps,
                  const Stepper& stepper) {
  const Box3d box = solids.scene.bounds();
  Buffer<std::uint32_t> queue(context, photons.size());
  Buffer<std::uint32_t> spare(context, photons.size());
  Index count = reduce(
      context, photons.size(),
      MakeCoherenceKeys{stepper, photons,
                        cast<float>(box.empty() ? Vec3d{} : box.min - solids.scene.origin()),
                        static_cast<float>(1 / std::max(max_component(box.size()), 1e-9)), spare});
  fill_sequence(context, queue);
  sort_pairs(context, spare, queue);

  // Fewer photons than this cannot fill the device, and each wavefront has a fixed cost.
  const Index min_wavefront = context.device().is_cuda() ? 1 << 17 : 1 << 12;
  with_view(solids, [&]<class SceneView>(const SceneView& view) {
    Buffer<Hit> hits(context, count < min_wavefront ? 0 : count);
    Buffer<std::uint32_t> survivors(context, 1);
    int steps = 0;
    for (; steps < max_steps && count >= min_wavefront; ++steps) {
      const ActivePhotons active{photons, queue};
      // The first rays are sorted, so they are coherent and need no dynamic scheduling.
      const CastPhotonRays<SceneView> cast{view, active, {hits}};
      steps == 0 ? for_each(context, count, cast) : search_each(context, count, cast);
      fill_fields(context, survivors.view(), 0);
      for_each(context, count, TakeSteps{stepper, active, hits, {spare, survivors.data()}});
      count = read_element(context, survivors, 0);
      std::swap(queue, spare);
    }
    if (steps < max_steps)
      search_each(context, count,
                  FollowToEnd<SceneView>{view, stepper, {photons, queue}, max_steps - steps});
  });
}

}  // namespace

Transporter::Transporter(Context& context, const Detector& detector, const Options& options,
                         StopAt stop_at)
    : context_(context),
      detector_(detector.state()),
      options_(options),
      stop_at_(stop_at),
      max_batch_(largest_batch(context)),
      batch_size_(std::max<Index>(1, max_batch_ / 4)),
      counters_(to_device(context, std::vector<std::uint64_t>{0, 0, UINT64_MAX})) {}

void Transporter::run(Index first, Index last, Emitter emit, BatchSink take) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds short_batch{100};
  while (first < last) {
    const Clock::time_point start = Clock::now();
    // A small last batch would leave most of a GPU idle.
    const Index count = divide_up(last - first, divide_up(last - first, batch_size_));
    make_room(context_, photons_, count);
    make_room(context_, hits_, count);
    make_room(context_, tracks_, options_.track_count > 0 ? std::min<Index>(max_batch_, 65536) : 0);
    const View<Photon> photons = photons_.view().subview(0, count);
    emit(first, photons);
    const auto [hits, tracks] = follow(photons);
    const Index logged = std::max(hits, tracks);
    if (hits > hits_.size() || tracks > tracks_.size()) {
      // A log overflowed, so the same photons are run again, with longer logs or in a smaller
      // batch.
      const bool is_too_many = logged > max_batch_ && count > 1;
      if (is_too_many) batch_size_ = std::max<Index>(1, count * max_batch_ / logged * 3 / 4);
      const auto room_for = [&](Index size) {
        return count > 1 ? std::min(max_batch_, size + size / 4) : size;
      };
      make_room(context_, hits_, room_for(hits));
      make_room(context_, tracks_, room_for(tracks));
      continue;
    }
    take(first, {photons, hits_.view().subview(0, hits), tracks_.view().subview(0, tracks)});
    first += count;
    if (Clock::now() - start < short_batch && 4 * logged < max_batch_)
      batch_size_ = std::min(4 * batch_size_, max_batch_);
  }
}

std::pair<Index, Index> Transporter::follow(View<Photon> photons) {
  const bool stops_early = stop_at_ == StopAt::first_diffuse;
  fill_fields(context_, counters_.view().subview(0, 2), 0);
  const StepParams params{.optics = detector_.optics.view(),
                          .geometry = detector_.solids.view(),
                          .weight_cutoff = options_.weighted ? weight_cutoff : INFINITY,
                          .first_scatter = options_.first_scatter,
                          .velocity = options_.velocity,
                          .undoes_diffuse = stops_early,
                          .hits = {hits_, counters_.data()},
                          .first_conflict = counters_.data() + 2};
  move_photons(context_, detector_.solids, photons, options_.max_steps,
               {params,
                flag::terminal | (stops_early ? flag::reflect_diffuse : 0),
                options_.track_count,
                {tracks_, counters_.data() + 1}});
  const std::vector<std::uint64_t> counters = to_host(context_, counters_);
  return {static_cast<Index>(counters[0]), static_cast<Index>(counters[1])};
}

std::string Transporter::describe_conflict() const {
  const std::uint64_t key = read_element(context_, counters_, 2);
  const Geometry& geometry = detector_.geometry;
  const auto material = [&](std::uint64_t bits) {
    return excerpt(std::next(geometry.materials.begin(), static_cast<std::uint16_t>(bits))->first);
  };
  const PlacedSolid placed =
      read_element(context_, detector_.solids.placed_solids, static_cast<Index>(key >> 32));
  return fmt::format("one had entered {}, and then met {} on a side where it has {}",
                     material(key >> 16), describe_solid(geometry, placed.solid), material(key));
}

}  // namespace trilume::photon

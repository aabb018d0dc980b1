#include "trilume/spatial/raycast.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "mesh/duplicates.h"
#include "softbody/setup/bonds_kernels.h"
#include "softbody/setup/setup.h"
#include "softbody/setup/shape_kernels.h"
#include "softbody/solver/gather.h"

namespace trilume::softbody {
namespace {

/// Bonds the points that are within the support radius. `u` is empty the first time.
void bond_within_reach(Context& context, State& state, BodyState& body, Span<const Field> u) {
  const BodyView view = state.view(body);
  const float reach = support_radius * view.spacing;
  Buffer<GridPoint> points(context, body.count);
  for_each(context, body.count, ListRestPoints{view.rest, points});
  const PointGrid grid(context, points, reach);
  const BondFinder finder{grid.view(), view.rest, reach, view.bonds, u};
  Buffer<std::uint32_t> sizes(context, body.count);
  for_each(context, body.count, SizeLists<BondFinder>{finder, sizes});
  body.bonds = write_lists(context, std::move(sizes), finder);
  for_each(context, body.count, FindMoments{state.view(body)});
}

/// Marks the bonds that cross empty space, for the `points` points from `first` on.
void mark_across_gaps(Context& context, const BodyView& body, Vec3d home, const Scene& mesh,
                      SignRule sign, Index first, Index points) {
  const Index count = reduce(context, points, FindGapCandidates{body, home, {}, nullptr, first});
  if (count == 0) return;
  Buffer<GapCandidate> candidates(context, count);
  Buffer<Vec3d> origins(context, 2 * count);
  Buffer<Vec3f> directions(context, 2 * count);
  const CandidateRays rays{candidates, origins, directions};
  Buffer<std::uint32_t> listed(context, 1);
  fill_words(context, listed, 0);
  reduce(context, points, FindGapCandidates{body, home, rays, listed.data(), first});

  Buffer<float> t(context, 2 * count);
  raycast(context, mesh,
          Rays64{.origins = origins, .directions = directions, .t_min = 0, .t_max = 1},
          HitsView{.t = t});
  Buffer<Vec3d> places(context, count);
  for_each(context, count, PlaceBetweenHits{rays, t, places});
  const Buffer<std::uint8_t> inside = contains(context, mesh, View<const Vec3d>(places), sign);
  for_each(context, count, MarkGaps{body.bonds, candidates, t, inside});
}

}  // namespace

void NeighborLists::make_room(Context& context) {
  slices = Buffer<std::uint32_t>(context, divide_up(sizes.size(), slice_width));
  for_each(context, slices.size(), MeasureSlices{sizes, slices});
  items = Buffer<std::uint32_t>(context, Index{exclusive_sum(context, slices)} * slice_width);
}

void make_bonds(Context& context, State& state, BodyState& body, const Scene& mesh, SignRule sign) {
  bond_within_reach(context, state, body, {});
  const BodyView view = state.view(body);
  // The rays of a point at the surface take several times the memory that it does.
  const Index batch = body.count / 16 + 512;
  for (Index first = 0; first < body.count; first += batch)
    mark_across_gaps(context, view, body.home, mesh, sign, first,
                     minimum(batch, body.count - first));
  for_each(context, body.count, BreakBonds<Marked>{view, {}});
  body.has_gaps = read_element(context, state.counters, body.number).broken_ends > 0;
  const Counters fresh;
  copy(context, View<const Counters>(&fresh, 1, Device::cpu()),
       state.counters.view().subview(body.number, 1));
  body.has_springs = reduce(context, body.count, CountSprings{body.moments}) > 0;
}

void break_overstretched(Context& context, State& state, BodyState& body) {
  const double strain = body.material().fracture_strain;
  if (!std::isfinite(strain)) return;
  const Overstretched rule{part_of(body, state.now()).u, static_cast<float>(strain * (2 + strain))};
  const BodyView view = state.view(body);
  for_each_gathered(context, body.count, OverstretchOfChunk{view, rule.u, rule.limit},
                    BreakBonds<Overstretched>{view, rule});
}

void break_through(Context& context, State& state, BodyState& body, const Cut& cut) {
  const ThroughDisc rule{part_of(body, state.now()).u,
                         cast<float>(cut.center - body.origin_at(state.time)),
                         cast<float>(normalized(cut.normal)), static_cast<float>(cut.radius)};
  for_each(context, body.count, BreakBonds<ThroughDisc>{state.view(body), rule});
}

void bond_again(Context& context, State& state, BodyState& body) {
  const BodyView view = state.view(body);
  const Span<Field> u = part_of(body, state.now()).u;
  for_each(context, body.count, AbsorbDeformation{view, u});
  for_each(context, body.count, MoveRest{view.rest, u});
  bond_within_reach(context, state, body, u);
  body.stats.u = {{}, {}};
  body.stats.most_stretch = body.stats.least_stretch = 1;
  ++body.bonds_version;
}

void find_pieces(Context& context, BodyState& body) {
  if (body.pieces_version == body.bonds_version) return;
  Buffer<std::uint32_t> parents(context, body.count);
  fill_sequence(context, parents);
  for_each(context, body.count, JoinBonded{body.bonds.view(), parents});
  for_each(context, body.count, PointAtRoots{parents});
  const Ranks ranks = rank_firsts(context, parents);
  body.pieces = Buffer<std::int32_t>(context, body.count);
  for_each(context, body.count, NumberPieces{parents, ranks.before, body.pieces});
  body.piece_count = ranks.count;
  body.pieces_version = body.bonds_version;
}

}  // namespace trilume::softbody

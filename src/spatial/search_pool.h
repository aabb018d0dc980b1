#pragma once

// The CPU schedule of "spatial/search.h". A thread takes one step of each search in a pool in turn,
// and meanwhile prefetches the memory for each search's next step. Steps of one kind run together,
// which keeps branches predictable.

#include <array>
#include <cstdint>

#include "core/parallel/parallel.h"
#include "spatial/search.h"

namespace trilume {

/// Prefetches a node or a triangle, which span at most two cache lines.
inline void prefetch_lines(std::uintptr_t address) {
  __builtin_prefetch(bit_cast<const void*>(address));
  __builtin_prefetch(bit_cast<const void*>(address + 64));
}

template <class Body>
class SearchPool {
 public:
  explicit SearchPool(const Body& body) : body_(body) {}

  void add(Index i) {
    while (free_ == 0) step_all();
    const int lane = lowest_bit(free_);
    free_ &= free_ - 1;
    body_.start(i, states_[lane], memories_[lane]);
    if constexpr (HasLegs<Body>) body_.start_leg(states_[lane], memories_[lane]);
  }

  void finish() {
    while (free_ != every_lane) step_all();
  }

 private:
  /// A set of lanes is a mask with one bit for each.
  static constexpr int lanes = 32;
  static constexpr std::uint32_t every_lane = UINT32_MAX;

  template <class Work>
  static void for_lanes(std::uint32_t set, const Work& work) {
    for (; set != 0; set &= set - 1) work(lowest_bit(set));
  }

  /// Ends a search and returns false, or starts its next leg and returns true.
  bool goes_on(int lane) {
    if constexpr (HasLegs<Body>) {
      if (!body_.end_leg(states_[lane], memories_[lane])) return false;
      body_.start_leg(states_[lane], memories_[lane]);
      return true;
    } else {
      body_.finish(states_[lane], memories_[lane]);
      return false;
    }
  }

  void step_all() {
    std::uint32_t at_item = 0;
    std::uint32_t done = 0;
    // A prefetch waits for its address to be translated, so all are issued together, and the waits
    // overlap.
    for_lanes(~free_, [&](int lane) {
      const auto& traversal = states_[lane].traversal;
      prefetch_lines(traversal.next_read(body_.scene));
      at_item |= static_cast<std::uint32_t>(traversal.at_item()) << lane;
      done |= static_cast<std::uint32_t>(traversal.done()) << lane;
    });
    for_lanes(done, [&](int lane) { free_ |= std::uint32_t{!goes_on(lane)} << lane; });
    for_lanes(~(free_ | done | at_item),
              [&](int lane) { body_.visit_node(states_[lane], memories_[lane]); });
    for_lanes(at_item, [&](int lane) { body_.visit_item(states_[lane], memories_[lane]); });
  }

  Body body_;
  std::array<typename Body::State, lanes> states_;
  std::array<typename Body::Memory, lanes> memories_;
  std::uint32_t free_ = every_lane;
};

template <class Body>
void search_each(Cpu on, Index count, const Body& body) {
  parallel_for(on.context, count, detail::grain_of<Body>, [&](Index begin, Index end) {
    with_best_instructions([&] {
      SearchPool<Body> pool(body);
      for (Index i = begin; i < end; ++i) pool.add(i);
      pool.finish();
    });
  });
}

/// Runs searches 0 to `count` - 1, in any order. On a GPU it only queues the work.
template <class Body>
void search_each(Context& context, Index count, const Body& body) {
  dispatch(context, [&](auto on) { search_each(on, count, body); });
}

}  // namespace trilume

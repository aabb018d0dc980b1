#pragma once

// The CPU schedule of "spatial/search.h". A thread takes one step of each search in a pool in turn,
// and has the memory for a search's next step fetched meanwhile. Searches wait in one queue for
// each kind of step, so that the CPU need not guess which kind comes next.

#include <array>
#include <cstdint>

#include "core/parallel.h"
#include "spatial/search.h"

namespace trilume {

template <class Body>
class SearchPool {
 public:
  explicit SearchPool(const Body& body) : body_(body) {
    for (std::uint32_t lane = 0; lane < lanes; ++lane) free_[lane] = lane;
  }

  void add(Index i) {
    while (free_count_ == 0) step_all();
    const std::uint32_t lane = free_[--free_count_];
    body_.start(i, states_[lane], memories_[lane]);
    enqueue(lane);
  }

  void finish() {
    while (free_count_ < lanes) step_all();
  }

 private:
  static constexpr std::uint32_t lanes = 32;
  enum Step : std::uint8_t { node_step, item_step, last_step, steps };

  struct Queues {
    std::array<std::array<std::uint32_t, lanes>, steps> waiting;
    std::array<std::size_t, steps> counts{};
  };

  void enqueue(std::uint32_t lane) {
    const auto& walk = states_[lane].walk;
    const auto* next = static_cast<const char*>(walk.next_read(body_.scene));
    __builtin_prefetch(next);
    __builtin_prefetch(next + 64);
    const int step = item_step * walk.at_item() + last_step * walk.done();
    Queues& queues = queues_[filling_];
    queues.waiting[step][queues.counts[step]++] = lane;
  }

  void step_all() {
    Queues& due = queues_[filling_];
    filling_ ^= 1;
    const auto take = [&](Step step, const auto& work) {
      const std::size_t count = std::exchange(due.counts[step], 0);
      for (std::size_t k = 0; k < count; ++k) work(due.waiting[step][k]);
    };
    take(node_step, [&](std::uint32_t lane) {
      body_.visit_node(states_[lane], memories_[lane]);
      enqueue(lane);
    });
    take(item_step, [&](std::uint32_t lane) {
      body_.visit_item(states_[lane], memories_[lane]);
      enqueue(lane);
    });
    take(last_step, [&](std::uint32_t lane) {
      body_.finish(states_[lane], memories_[lane]);
      free_[free_count_++] = lane;
    });
  }

  Body body_;
  std::array<typename Body::State, lanes> states_;
  std::array<typename Body::Memory, lanes> memories_;
  std::array<Queues, 2> queues_;
  std::size_t filling_ = 0;
  std::array<std::uint32_t, lanes> free_;
  std::size_t free_count_ = lanes;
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

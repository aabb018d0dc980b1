#pragma once

// Runs the kernel bodies of "core/parallel/kernel.h" on a context's device.

#include <mutex>

#include "core/cpu/features.h"
#include "core/cpu/threads.h"
#include "core/parallel/kernel.h"

namespace trilume {
namespace detail {

template <class Body>
inline constexpr Index grain_of = 4096;
template <class Body>
  requires requires { Body::grain; }
inline constexpr Index grain_of<Body> = Body::grain;

}  // namespace detail

template <class Body>
void for_each(Cpu on, Index count, const Body& body) {
  parallel_for(on.context, count, detail::grain_of<Body>, [&](Index begin, Index end) {
    with_best_instructions([&body, begin, end] {
      const Body local = body;  // no store can alias a copy, so its fields stay in registers
      for (Index i = begin; i < end; ++i) local(i);
    });
  });
}

template <class Body>
ValueOf<Body> reduce(Cpu on, Index count, const Body& body) {
  using Value = ValueOf<Body>;
  Value total{};
  std::mutex mutex;
  parallel_for(on.context, count, detail::grain_of<Body>, [&](Index begin, Index end) {
    with_best_instructions([&] {
      Value value{};
      for (Index i = begin; i < end; ++i) value = combine<Body>(value, body(i));
      const std::scoped_lock lock(mutex);
      total = combine<Body>(total, value);
    });
  });
  return total;
}

/// Calls `body(i)` for every i in [0, count), in any order. On a GPU it only queues the work.
template <class Body>
void for_each(Context& context, Index count, const Body& body) {
  dispatch(context, [&](auto on) { for_each(on, count, body); });
}

/// Combines `body(i)` over [0, count), and waits for the result.
template <class Body>
ValueOf<Body> reduce(Context& context, Index count, const Body& body) {
  return dispatch(context, [&](auto on) { return reduce(on, count, body); });
}

}  // namespace trilume

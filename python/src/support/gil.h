#pragma once

// Python ends a daemon thread that asks for the GIL during shutdown by unwinding it, which aborts
// the process in a destructor. These guards put such a thread to sleep instead.

#include <cxxabi.h>
#include <unistd.h>

#include "support/python_side.h"

namespace trilume::python {

template <class Take>
void take_gil_or_sleep(const Take& take) noexcept {
  try {
    take();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    take_gil_or_sleep([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

class WithGil {
 public:
  WithGil() {
    take_gil_or_sleep([this] { state_ = PyGILState_Ensure(); });
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

}  // namespace trilume::python

#pragma once

#include <memory>

#include <unistd.h>

#include "core/require.h"
#include "support/call.h"

namespace trilume::python {

/// Holds a stateful object that one call at a time may use, and only in the process that made it.
/// The GIL guards the holder itself.
template <class T>
class Held {
 public:
  /// Gives exclusive access to the object for as long as it lives.
  class Use {
   public:
    Use(Held& held, std::string_view function) : held_(held) {
      require(held.process_ == getpid(), "{}: it cannot be used in a forked process", function);
      require(held.object_ != nullptr, "{}: it has been closed", function);
      require(!held.is_busy_, "{}: another thread is using it", function);
      held.is_busy_ = true;
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { held_.is_busy_ = false; }

    T* operator->() const { return held_.object_.get(); }
    T& operator*() const { return *held_.object_; }

   private:
    Held& held_;
  };

  explicit Held(std::unique_ptr<T> object) : object_(std::move(object)) {}
  Held(Held&&) noexcept = default;
  Held& operator=(Held&&) = delete;
  /// A forked child leaks the object: it has none of its threads to wait for, and must not remove
  /// its files.
  ~Held() {
    if (process_ != getpid()) std::ignore = object_.release();
  }

  void close(std::string_view function) {
    if (!object_ || process_ != getpid()) return;
    const Use last(*this, function);
    object_.reset();
  }

 private:
  std::unique_ptr<T> object_;
  pid_t process_ = getpid();
  bool is_busy_ = false;
};

/// Makes the binding of a method that takes keywords, and runs on the held object's device.
template <class T, class Result>
auto on_held(const char* function, Result (*method)(Call&, T&, Options&)) {
  return [=](Held<T>& held, const nb::kwargs& values) {
    const typename Held<T>::Use object(held, function);
    Call call(function, object->device());
    Options options(function, values);
    return method(call, *object, options);
  };
}

}  // namespace trilume::python

#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "trilume/core/buffer.h"
#include "trilume/core/error.h"
#include "trilume/core/vec.h"

namespace trilume {

template <class T>
void PrintTo(const Vec2<T>& v, std::ostream* out) {
  *out << '(' << v.x << ", " << v.y << ')';
}
template <class T>
void PrintTo(const Vec3<T>& v, std::ostream* out) {
  *out << '(' << v.x << ", " << v.y << ", " << v.z << ')';
}
inline void PrintTo(const Device& device, std::ostream* out) { *out << device.name(); }

/// A test that runs once on each device, and skips visibly where there is no GPU. With
/// TRILUME_REQUIRE_GPU set in the environment, it fails there instead.
class DeviceTest : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override;

  Context& context() { return *context_; }
  bool on_gpu() const { return GetParam().is_cuda(); }
  /// What the context has warned of so far.
  std::vector<std::string>& warnings() { return warnings_; }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    return to_device(context(), values);
  }
  template <class Array>
  auto download(const Array& array) {
    return to_host(context(), array);
  }

 private:
  std::unique_ptr<Context> context_;
  std::vector<std::string> warnings_;
};

std::string device_test_name(const testing::TestParamInfo<Device>& info);

/// Matches a callable that throws `Exception` with `text` in its message.
template <class Exception>
auto throws(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

}  // namespace trilume

/// Runs a `DeviceTest` suite as `On/Suite.Test/cpu` and `On/Suite.Test/cuda`.
#define TRILUME_ON_EACH_DEVICE(Suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Device::cpu(), Device::cuda()), \
                           device_test_name)

/// Runs it on the GPU alone: for tests of CUDA itself, and for those that compare the devices.
#define TRILUME_ON_GPU(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Device::cuda()), device_test_name)

#include "support/device_test.h"

#include <cstdlib>

namespace trilume {

void DeviceTest::SetUp() {
  try {
    context_ = std::make_unique<Context>(GetParam());
  } catch (const DeviceError& error) {
    if (std::getenv("TRILUME_REQUIRE_GPU") != nullptr) throw;
    GTEST_SKIP() << error.what();
  }
  context_->on_warning([this](const std::string& message) { warnings_.push_back(message); });
}

std::string device_test_name(const testing::TestParamInfo<Device>& info) {
  return info.param.is_cpu() ? "cpu" : "cuda";
}

}  // namespace trilume

#include "core/cpu/floats.h"

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace trilume {
namespace {

int find_float_lanes() {
#if TRILUME_HAS_AVX2_PATH
  const char* setting = std::getenv("TRILUME_LANES");
  const std::string_view most = setting != nullptr ? setting : "";
  if (!cpu_has_avx2() || most == "1") return 1;
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return has_avx512 && most != "8" ? 16 : 8;
#else
  return 1;
#endif
}

}  // namespace

int float_lanes() {
  // A static with an initialiser has a lock, which a forked child could inherit.
  static constinit std::atomic<int> lanes = 0;
  if (lanes == 0) lanes = find_float_lanes();
  return lanes;
}

}  // namespace trilume

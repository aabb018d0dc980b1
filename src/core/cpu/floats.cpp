#include "core/cpu/floats.h"

#include <cstdlib>
#include <string_view>

namespace trilume {

int float_lanes() {
#if TRILUME_HAS_AVX2_PATH
  static const int lanes = [] {
    const char* setting = std::getenv("TRILUME_LANES");
    const std::string_view most = setting != nullptr ? setting : "";
    if (!cpu_has_avx2() || most == "1") return 1;
    const bool has_avx512 = __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq");
    return has_avx512 && most != "8" ? 16 : 8;
  }();
  return lanes;
#else
  return 1;
#endif
}

}  // namespace trilume

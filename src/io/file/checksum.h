#pragma once

#include <cstdint>
#include <string_view>

#include <isa-l/crc.h>

namespace trilume {

/// Returns the CRC-32 that ZIP and gzip use. `so_far` is that of any bytes before these.
inline std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far = 0) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()),
                         bytes.size());
}

}  // namespace trilume

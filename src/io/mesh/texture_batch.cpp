#include "io/mesh/texture_batch.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/cpu/threads.h"
#include "core/warning_list.h"

namespace trilume {
namespace {

/// A picture, or why it cannot be read.
struct DecodedTexture {
  DecodedImage image;
  std::string error;
};

DecodedTexture try_to_decode(const HostMemory& memory, const NamedTexture& named) {
  try {
    return {decode_texture(memory, named.texture, named.material, named.slot)};
  } catch (const FileError& error) {
    return {.error = error.what()};
  }
}

/// Returns nothing if the pictures do not fit in memory together.
std::vector<DecodedTexture> decode_together(Context& context,
                                            std::span<const NamedTexture> textures) {
  const HostMemory memory(context);
  std::vector<DecodedTexture> decoded(textures.size());
  try {
    parallel_for(context, std::ssize(textures), 1, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) decoded[i] = try_to_decode(memory, textures[i]);
    });
  } catch (const OutOfMemory&) {
    return {};
  }
  return decoded;
}

}  // namespace

void decode_textures(Context& context, std::span<const NamedTexture> textures, Index at_once,
                     std::string_view consequence,
                     FunctionRef<void(Index, const DecodedImage&)> take) {
  WarningList warnings;
  for (Index first = 0; first < std::ssize(textures); first += at_once) {
    const Index count = std::min(at_once, std::ssize(textures) - first);
    std::vector<DecodedTexture> together = decode_together(context, textures.subspan(first, count));
    for (Index i = 0; i < count; ++i) {
      const NamedTexture& named = textures[first + i];
      const DecodedTexture decoded =
          together.empty() ? try_to_decode(HostMemory(context), named) : std::move(together[i]);
      if (decoded.error.empty()) {
        on_behalf_of(texture_name(named.texture, named.material),
                     [&] { take(first + i, decoded.image); });
      } else {
        warnings.add(fmt::format("{}; {}", decoded.error, consequence));
      }
    }
  }
  warnings.give(context);
}

}  // namespace trilume

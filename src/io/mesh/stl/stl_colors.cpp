#include "io/mesh/stl/stl_colors.h"

#include <algorithm>

#include "io/mesh/stl/stl_kernels.h"

namespace trilume {

std::vector<std::uint16_t> read_facet_words(const InputFile& file, Index facets) {
  constexpr Index facets_a_block = 1 << 12;
  std::vector<std::uint16_t> words;
  words.reserve(facets);
  for (Index first = 0; first < facets; first += facets_a_block) {
    const std::string bytes =
        file.read_up_to(stl_header_bytes + first * stl_facet_bytes,
                        std::min(facets_a_block, facets - first) * stl_facet_bytes);
    for (Index at = 0; at + stl_facet_bytes <= std::ssize(bytes); at += stl_facet_bytes)
      words.push_back(facet_word(&bytes[at]));
  }
  return words;
}

StlColors::StlColors(const InputFile& file) {
  constexpr std::string_view keyword = "COLOR=";
  const std::string header = file.read_up_to(0, stl_header_bytes - 4);
  const std::size_t at = header.find(keyword);
  if (at == std::string::npos || at + keyword.size() + 3 > header.size()) return;
  if (header.starts_with("COLOR=\x7F\x7F\x7F MATERIAL=")) {
    convention_ = Convention::meshlab;
    return;
  }
  convention_ = Convention::magics;
  const auto channel = [&](std::size_t k) {
    return static_cast<float>(static_cast<unsigned char>(header[at + keyword.size() + k])) / 255;
  };
  default_color_ = {channel(0), channel(1), channel(2), 1};
}

bool StlColors::has_own_color(std::uint16_t word) const {
  return (word >= 0x8000) != (convention_ == Convention::magics);
}

Vec4f StlColors::color_of(std::uint16_t word) const {
  if (!has_own_color(word)) return default_color_;
  // Whole 8-bit levels let other formats hold the colour as it is.
  const auto channel = [&](int shift) {
    return std::round(static_cast<float>(word >> shift & 31) * 255 / 31) / 255;
  };
  const int red_shift = convention_ == Convention::viscam ? 10 : 0;
  return {channel(red_shift), channel(5), channel(10 - red_shift), 1};
}

bool StlColors::are_in(const std::vector<std::uint16_t>& words) const {
  if (words.empty()) return false;
  const auto is_stray = [&](std::uint16_t word) { return word != 0 && !has_own_color(word); };
  if (convention_ != Convention::magics && std::ranges::any_of(words, is_stray)) return false;
  const Vec4f first = color_of(words[0]);
  if (std::ranges::any_of(words, [&](std::uint16_t word) { return color_of(word) != first; }))
    return true;
  // Memory that was never set has one byte twice, as in 0xCCCC.
  const bool is_filler = convention_ == Convention::viscam && words[0] >> 8 == (words[0] & 0xFF);
  return !is_filler && (first.x != first.y || first.y != first.z);
}

}  // namespace trilume

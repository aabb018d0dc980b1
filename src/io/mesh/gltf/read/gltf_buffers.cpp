#include "io/mesh/gltf/read/gltf_buffers.h"

#include <array>

#include <fmt/format.h>

#include "core/text.h"
#include "io/mesh/gltf/read/gltf_meshopt.h"

namespace trilume {
namespace {

constexpr std::uint8_t not_base64 = 64;

/// The value of each digit, in both the usual alphabet and that for URLs.
constexpr auto base64_values = [] {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::uint8_t, 256> values{};
  values.fill(not_base64);
  for (std::uint8_t i = 0; i < not_base64; ++i) values[static_cast<unsigned char>(digits[i])] = i;
  values['-'] = values['+'];
  values['_'] = values['/'];
  return values;
}();

}  // namespace

bool is_data_uri(std::string_view uri) { return lower_case(uri.substr(0, 5)) == "data:"; }

std::optional<std::string> decode_data_uri(std::string_view uri) {
  const std::size_t comma = uri.find(',');
  if (comma == uri.npos || !uri.substr(0, comma).ends_with("base64")) return {};
  std::string bytes((uri.size() - comma) * 3 / 4, '\0');
  char* next = bytes.data();
  std::uint32_t bits = 0;
  int held = 0;
  for (const char c : uri.substr(comma + 1)) {
    const std::uint8_t value = base64_values[static_cast<unsigned char>(c)];
    if (value == not_base64) {
      if (c != '=' && c != '\n' && c != '\r' && c != ' ') return {};
      if (c == '=') held = 0;
      continue;
    }
    bits = bits << 6 | value;
    held += 6;
    if (held < 8) continue;
    held -= 8;
    *next++ = static_cast<char>(bits >> held);
  }
  bytes.resize(next - bytes.data());
  return bytes;
}

GltfBuffers::GltfBuffers(GltfDocument& document, AssetFinder& assets)
    : document_(document), assets_(assets) {
  // The file of a buffer is one of the model's companions even if nothing is read from it.
  for (const GltfValue& source : document["buffers"]) {
    const std::string_view uri = source["uri"].text();
    if (!uri.empty() && !is_data_uri(uri)) assets.find_uri(uri);
  }
}

GltfBytes GltfBuffers::view(std::int32_t index) {
  if (const auto known = views_.find(index); known != views_.end()) return known->second;
  const GltfValue source = document_["bufferViews"].item(index);
  const GltfValue compression = meshopt_compression_of(source);
  return views_[index] = compression ? decompress(source, compression) : range_of(source);
}

GltfBytes GltfBuffers::view_of(const GltfValue& object) {
  return view(object["bufferView"].index_into(document_["bufferViews"]));
}

GltfBytes GltfBuffers::range_of(const GltfValue& view) {
  const GltfBytes whole = buffer(view["buffer"].index_into(document_["buffers"]));
  const Index start = view["byteOffset"].count();
  const Index length = view.at("byteLength").count();
  if (start + length > whole.size) {
    view.fail(fmt::format("ends at byte {}, past the end of its buffer of {}", start + length,
                          counted(whole.size, "byte")));
  }
  return whole.part(start, length);
}

GltfBytes GltfBuffers::buffer(std::int32_t index) {
  if (const auto known = buffers_.find(index); known != buffers_.end()) return known->second;
  const GltfBytes bytes = open_buffer(index);
  const GltfValue length = document_["buffers"].item(index)["byteLength"];
  constexpr Index most_padding = 3;
  if (length.count() > bytes.size + most_padding) {
    length.fail(
        fmt::format("is {}, but the buffer holds {}", length.count(), counted(bytes.size, "byte")));
  }
  return buffers_[index] = bytes;
}

GltfBytes GltfBuffers::open_buffer(std::int32_t index) {
  const GltfValue source = document_["buffers"].item(index);
  const GltfValue uri = source["uri"];
  if (uri.text().empty()) {
    if (document_.binary_chunk().file == nullptr || meshopt_compression_of(source))
      source.fail("has no uri, and no BIN chunk holds it");
    return document_.binary_chunk();
  }
  if (!is_data_uri(uri.text())) return open_file(uri);
  document_.make_room(uri, std::ssize(uri.text()));
  std::optional<std::string> bytes = decode_data_uri(uri.text());
  if (!bytes) uri.fail("is not valid base64");
  return keep(std::move(*bytes));
}

GltfBytes GltfBuffers::open_file(const GltfValue& uri) {
  const Asset& asset = assets_.find_uri(uri.text());
  if (asset.refused) throw ParseError(document_.name(), 0, describe_refusal("buffer", uri.text()));
  if (!asset.found) uri.fail(fmt::format("names {}, which cannot be found", excerpt(uri.text())));
  if (const auto known = opened_.find(asset.path); known != opened_.end()) return known->second;
  if (asset.is_guess) document_.warn("guessed buffer", describe_guess(uri.text(), asset));
  InputFile file = open_asset(asset);
  document_.add_input_bytes(file.size());
  // A model may have a file for each mesh, and a process can hold only so many open.
  constexpr std::size_t most_open_files = 8;
  if (asset.bytes) document_.make_room(uri, file.size());
  if (asset.bytes || opened_.size() < most_open_files)
    return opened_[asset.path] = GltfBytes::all_of(files_.emplace_back(std::move(file)));
  document_.make_room(uri, file.size());
  return opened_[asset.path] = keep(GltfBytes::all_of(file).read());
}

GltfBytes GltfBuffers::decompress(const GltfValue& view, const GltfValue& compression) {
  const GltfBytes compressed = range_of(compression);
  const std::string lack = what_meshoptimizer_lacks(compression, compressed);
  if (lack.empty()) return keep(decode_meshopt(document_, compression, compressed));
  if (view["buffer"].item_if_in(document_["buffers"])["uri"]) return range_of(view);
  compression.fail(lack);
}

GltfBytes GltfBuffers::keep(std::string bytes) {
  return GltfBytes::all_of(files_.emplace_back(document_.name(), std::move(bytes)));
}

}  // namespace trilume

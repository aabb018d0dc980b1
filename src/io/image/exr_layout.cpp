// OpenEXR's C++ library allocates whatever a header asks for, so its C library, which checks sizes
// against the file's, reads the headers first.

#include "io/image/exr_layout.h"

#include <algorithm>
#include <map>

#include <OpenEXRConfig.h>
#include <fmt/format.h>
#include <openexr.h>

#include "core/text.h"
#include "io/image/byte_cursor.h"

namespace trilume {
namespace {

class ExrHeaders {
 public:
  ExrHeaders(std::string_view bytes, const Decoding& how) : bytes_(bytes), how_(how) {
    exr_result_t result = start(EXR_CONTEXT_FLAG_STRICT_HEADER);
    // ffmpeg leaves out attributes that have defaults. By then the strict check has passed all the
    // others, unless more parts follow.
    if (result == EXR_ERR_MISSING_REQ_ATTR && !has_several_parts()) result = start(0);
    if (result == EXR_ERR_INVALID_ATTR) require_known_compression();
    check(result);
  }
  ExrHeaders(const ExrHeaders&) = delete;
  ExrHeaders& operator=(const ExrHeaders&) = delete;
  ~ExrHeaders() { exr_finish(&context_); }

  int part_count() const {
    int count = 0;
    check(exr_get_count(context_, &count));
    return count;
  }

  /// Returns a property of a part.
  template <class T>
  T get(exr_result_t (*getter)(exr_const_context_t, int, T*), int part) const {
    T value{};
    check(getter(context_, part, &value));
    return value;
  }

  std::string name_of(int part) const {
    const char* name = nullptr;
    return exr_get_name(context_, part, &name) == EXR_ERR_SUCCESS && name != nullptr ? name : "";
  }

 private:
  exr_result_t start(int flags) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.flags = flags;
    setup.user_data = this;
    setup.read_fn = on_read;
    setup.size_fn = [](exr_const_context_t, void* self) {
      return std::ssize(static_cast<ExrHeaders*>(self)->bytes_);
    };
    // The handler is called with the context locked, so it could not find its way back to us.
    setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
    return exr_start_read(&context_, "EXR", &setup);
  }

  bool has_several_parts() const { return (little_endian(bytes_.substr(4, 4)) & 0x1000) != 0; }

  /// OpenEXR takes a compression that is newer than itself for damage.
  void require_known_compression() const {
    using namespace std::string_view_literals;
    constexpr std::string_view attribute = "compression\0compression\0\1\0\0\0"sv;
    const std::size_t at = bytes_.find(attribute);
    if (at == bytes_.npos) return;
    const std::uint32_t number = little_endian(bytes_.substr(at + attribute.size(), 1));
    if (number < EXR_COMPRESSION_LAST_TYPE) return;
    how_.fail(
        fmt::format("an EXR with compression {} is not read by OpenEXR {}.{}; save it with ZIP",
                    number, OPENEXR_VERSION_MAJOR, OPENEXR_VERSION_MINOR));
  }

  void check(exr_result_t result) const {
    if (result == EXR_ERR_SUCCESS) return;
    how_.fail(fmt::format("cannot decode the EXR: its header is damaged or cut short ({})",
                          exr_get_default_error_message(result)));
  }

  static std::int64_t on_read(exr_const_context_t /*context*/, void* self, void* buffer,
                              std::uint64_t count, std::uint64_t offset,
                              exr_stream_error_func_ptr_t /*report*/) {
    const std::string_view bytes = static_cast<ExrHeaders*>(self)->bytes_;
    return static_cast<std::int64_t>(
        bytes.copy(static_cast<char*>(buffer), count, std::min(offset, bytes.size())));
  }

  std::string_view bytes_;
  const Decoding& how_;
  exr_context_t context_ = nullptr;
};

/// The channels of one part whose names are alike up to their last dot.
struct ExrLayer {
  int part = 0;
  std::string name;
  /// The part's name and the layer's, in lower case.
  std::string title;
  /// The channels by the rest of their names, in lower case.
  std::map<std::string, const exr_attr_chlist_entry_t*, std::less<>> channels;

  bool has(std::string_view channel) const { return channels.contains(channel); }
  bool has_colors() const { return has("r") || has("g") || has("b"); }
  bool is_visible() const { return has_colors() || (has("y") && !has("x")); }

  /// The picture is the first of the layers that rank highest.
  int rank() const {
    if (!is_visible()) return name.empty() ? 1 : 0;
    const auto is_titled = [&](std::string_view word) { return title.find(word) != title.npos; };
    const bool is_main = is_titled("combined") || is_titled("beauty") || is_titled("rgb") ||
                         title == "color" || title == "image";
    return 2 + (name.empty() ? 2 : 0) + (is_main ? 1 : 0);
  }

  /// Returns the short names of the picture's channels, before any alpha.
  std::vector<std::string> colors() const {
    if (has("r") && has("g") && channels.size() == 2) return {"r", "g"};
    if ((has_colors() && channels.size() > 1) || has("ry")) return {"r", "g", "b"};
    if (has("y") && !has("x")) return {"y"};
    if (has("x") && has("y") && has("z") && has("w")) return {"x", "y", "z", "w"};
    std::vector<std::string> all;
    for (const auto& channel : channels) {
      if (channel.first != "a" || channels.size() == 1) all.push_back(channel.first);
    }
    return all;
  }
};

std::string short_channel_name(std::string_view name) {
  const std::string lower = lower_case(name);
  const bool is_word = lower == "red" || lower == "green" || lower == "blue" || lower == "alpha";
  return is_word ? lower.substr(0, 1) : lower;
}

void add_exr_layers(const ExrHeaders& headers, int part, std::vector<ExrLayer>& all) {
  const exr_attr_chlist_t* list = headers.get(exr_get_channels, part);
  const std::string part_name = headers.name_of(part).substr(0, 256);
  std::map<std::string, ExrLayer> layers;
  for (const exr_attr_chlist_entry_t& entry : std::span(list->entries, list->num_channels)) {
    const std::string_view name = entry.name.str;
    const std::size_t start = name.rfind('.') + 1;
    const std::string prefix(name.substr(0, start == 0 ? 0 : start - 1));
    layers.try_emplace(prefix, ExrLayer{part, prefix, lower_case(part_name + prefix)})
        .first->second.channels.emplace(short_channel_name(name.substr(start)), &entry);
  }
  for (auto& layer : layers) all.push_back(std::move(layer.second));
}

/// Returns how many bytes the largest chunk of any part takes when it is unpacked.
std::uint64_t check_exr_sizes(const ExrHeaders& headers, Index file_bytes, const Decoding& how) {
  // Each chunk has an offset of 8 bytes, and a header of at least as many.
  constexpr Index least_chunk_bytes = 16;
  constexpr int furthest = 1 << 29;
  std::uint64_t largest = 0;
  for (int part = 0; part < headers.part_count(); ++part) {
    const exr_attr_box2i_t box = headers.get(exr_get_data_window, part);
    require_image_size(how.name, Index{box.max.x} - box.min.x + 1,
                       Index{box.max.y} - box.min.y + 1);
    if (std::max(std::abs(Index{box.min.x}), std::abs(Index{box.min.y})) > furthest)
      how.fail("its data window is too far from the origin");
    file_bytes -= least_chunk_bytes * headers.get(exr_get_chunk_count, part);
    if (file_bytes < 0) how.fail("cannot decode the EXR: the file is cut short");
    largest = std::max(largest, headers.get(exr_get_chunk_unpacked_size, part));
  }
  return largest;
}

ExrLayout layout_of_layer(const ExrLayer& layer, const Decoding& how) {
  std::vector<std::string> wanted = layer.colors();
  if (wanted.size() > 4)
    how.fail(fmt::format("it has {} channels, and none of them is a colour", wanted.size()));
  const bool has_alpha = layer.has("a") && wanted.size() % 2 == 1 && wanted[0] != "a";
  ExrLayout layout{.part = layer.part,
                   .layer = layer.name,
                   .is_premultiplied = has_alpha && layer.is_visible(),
                   .has_chroma = layer.has("ry") && !layer.has_colors()};
  if (has_alpha) wanted.emplace_back("a");
  for (const std::string& channel : wanted) {
    const auto found = layer.channels.find(channel);
    const bool is_there = found != layer.channels.end();
    layout.channels.emplace_back(is_there ? found->second->name.str : "");
    layout.has_integers |= is_there && found->second->pixel_type == EXR_PIXEL_UINT;
  }
  return layout;
}

void warn_of_other_channels(const std::vector<ExrLayer>& layers, const ExrLayout& layout,
                            const Decoding& how) {
  Index count = 0;
  std::string_view example;
  for (const ExrLayer& layer : layers) {
    const bool is_read = layer.part == layout.part && layer.name == layout.layer;
    for (const auto& [name, entry] : layer.channels) {
      if (is_read && ((layout.has_chroma && name.ends_with('y')) ||
                      std::ranges::count(layout.channels, entry->name.str) > 0))
        continue;
      if (count++ == 0) example = entry->name.str;
    }
  }
  if (count == 0) return;
  how.warn(fmt::format("{} is read, without {} such as {}",
                       layout.layer.empty() ? "the picture" : "the layer " + excerpt(layout.layer),
                       counted(count, "other channel"), excerpt(example)));
}

}  // namespace

ExrLayout read_exr_layout(std::string_view bytes, const Decoding& how) {
  const ExrHeaders headers(bytes, how);
  const std::uint64_t chunk_bytes = check_exr_sizes(headers, std::ssize(bytes), how);
  std::vector<ExrLayer> layers;
  for (int part = 0; part < headers.part_count(); ++part) {
    const exr_storage_t storage = headers.get(exr_get_storage, part);
    if (storage == EXR_STORAGE_SCANLINE || storage == EXR_STORAGE_TILED)
      add_exr_layers(headers, part, layers);
  }
  if (layers.empty()) how.fail("it is a deep EXR or has no channels, and is not read");
  ExrLayout layout = layout_of_layer(*std::ranges::max_element(layers, {}, &ExrLayer::rank), how);
  warn_of_other_channels(layers, layout, how);
  // A chunk is held as it is stored, as it is unpacked, and in the codec's own forms.
  layout.room = how.memory.reserve(chunk_bytes, 4);
  return layout;
}

}  // namespace trilume

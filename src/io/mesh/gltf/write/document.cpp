#include "io/mesh/gltf/write/document.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"
#include "io/mesh/mesh_writing.h"
#include "io/text/nesting.h"

namespace trilume::gltf_writing {
namespace {

/// About what one item of the JSON takes, as a tree and as text.
constexpr std::size_t item_bytes = 768;

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  const Json value = text;
  return value.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
         value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

int component_type(ScalarType type) {
  constexpr int byte_code = 5120;  // glTF's codes are in the order of `ScalarType`
  return byte_code + static_cast<int>(type);
}

std::string accessor_type(int components) {
  return components == 1 ? "SCALAR" : components == 16 ? "MAT4" : fmt::format("VEC{}", components);
}

}  // namespace

double shortest(float value) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  double decimal = value;
  std::from_chars(digits.data(), end, decimal);
  return static_cast<float>(decimal) == value ? decimal : value;
}

Document::Document(const Context& context, OutputFile& file)
    : context_(make_host_context(context, context.threads())), file_(file), room_(context) {}

Index Document::add(const char* array, Json item) {
  room_.add(item_bytes);
  Json& items = root_[array];
  items.push_back(std::move(item));
  return std::ssize(items) - 1;
}

Json& Document::extension(Json& object, std::string_view extension_name) {
  Json& block = object["extensions"][*extensions_.emplace(extension_name).first];
  if (block.is_null()) block = Json::object();
  return block;
}

std::string Document::text(const std::string& given) {
  if (is_utf8(given)) return given;
  warnings_.add("Latin-1", at_line(name(), 0,
                                   fmt::format("{} is not UTF-8, so it is taken for Latin-1",
                                               excerpt(given))));
  std::string converted;
  for (const unsigned char c : given) {
    if (c >= 0x80) converted += static_cast<char>(0xC0 | c >> 6);
    converted += static_cast<char>(c >= 0x80 ? c & 0xBF : c);
  }
  return converted;
}

Json Document::parsed_extras(const std::string& extras) {
  if (extras.empty()) return {};
  try {
    // The brackets stand for the root, an array and its item, within which extras lie.
    require_shallow_json(name(), "[[[" + extras);
    room_.add(32 * extras.size());
    return Json::parse(extras);
  } catch (const ParseError&) {
    loss("extras that are nested too deeply").raise();
  } catch (const Json::exception&) {
    loss("extras that are not JSON").raise();
  }
  return {};
}

Json Document::named(const std::string& item_name, const std::string& extras) {
  Json object = Json::object();
  if (!item_name.empty()) object["name"] = text(item_name);
  if (Json value = parsed_extras(extras); !value.is_null()) object["extras"] = std::move(value);
  return object;
}

double Document::in_range(double value, double least, double most, std::string_view what) {
  constexpr double largest = std::numeric_limits<float>::max();
  const double nearest =
      std::clamp(std::isnan(value) ? 0 : value, std::max(least, -largest), std::min(most, largest));
  if (nearest != value) {
    warnings_.add("range", at_line(name(), 0,
                                   fmt::format("glTF does not allow {:g} for {}, so it is {:g}",
                                               value, what, nearest)));
  }
  return nearest;
}

Index Document::add_view(LazyRows rows, BufferTarget target) {
  Json view = {{"buffer", 0}, {"byteLength", rows.count * rows.row_bytes}};
  view["byteOffset"] = buffer_.add(std::move(rows));
  if (target != BufferTarget::none) view["target"] = static_cast<int>(target);
  return add("bufferViews", std::move(view));
}

Index Document::add_accessor(const AccessorFormat& format, LazyRows rows) {
  const Index count = rows.count;
  const Index stride = rows.row_bytes;
  const Index view = add_view(std::move(rows), format.target);
  if (stride != format.components * size_of(format.type))
    root_["bufferViews"][view]["byteStride"] = stride;
  return add("accessors", {{"bufferView", view},
                           {"componentType", component_type(format.type)},
                           {"count", count},
                           {"type", accessor_type(format.components)}});
}

void Document::set_bounds(Index accessor, Json least, Json most) {
  Json& item = root_["accessors"][accessor];
  item["min"] = std::move(least);
  item["max"] = std::move(most);
}

Notice& Document::not_finite() {
  return change("glTF has neither NaN nor infinity, so such values are written as 0");
}

void Document::commit(Context& caller, bool binary) {
  if (!extensions_.empty()) root_["extensionsUsed"] = extensions_;
  binary ? write_binary(caller) : write_text(caller);
  give_warnings(caller);
  file_.commit();
}

void Document::write_binary(Context& caller) {
  static_assert(std::endian::native == std::endian::little);
  if (buffer_.size() > 0) add("buffers", {{"byteLength", buffer_.size()}});
  std::string json = root_.dump();
  json.resize(4 * divide_up(std::ssize(json), Index{4}), ' ');
  const Index total = 20 + std::ssize(json) + (buffer_.size() > 0 ? 8 + buffer_.size() : 0);
  if (total > UINT32_MAX) {
    throw FileError(name(), fmt::format("a GLB file holds at most 4 GiB, and this model takes {}; "
                                        "simplify it, or write PLY",
                                        describe_bytes(total)));
  }
  const auto word = [](Index number) {
    std::string bytes;
    append_bytes(bytes, static_cast<std::uint32_t>(number));
    return bytes;
  };
  file_.write("glTF" + word(2) + word(total) + word(std::ssize(json)) + "JSON");
  file_.write(json);
  if (buffer_.size() == 0) return;
  file_.write(word(buffer_.size()) + "BIN" + '\0');
  buffer_.write_to(caller, [&](std::string_view bytes) { file_.write(bytes); });
}

void Document::write_text(Context& caller) {
  const std::string json = root_.dump(2);
  if (buffer_.size() == 0) return file_.write(json + '\n');
  // The buffer comes last, so that it can be encoded as it is written.
  file_.write(std::string_view(json).substr(0, json.rfind('\n')));
  file_.write(fmt::format(
      ",\n  \"buffers\": [{{\"byteLength\": {}, \"uri\": \"data:application/octet-stream;base64,",
      buffer_.size()));
  buffer_.write_base64_to(caller, [&](std::string_view digits) { file_.write(digits); });
  file_.write("\"}]\n}\n");
}

void Document::give_warnings(const Context& caller) {
  std::vector<std::string_view> lost;
  for (const auto& [what, notice] : losses_) {
    if (notice.is_raised()) lost.push_back(what);
  }
  if (!lost.empty()) {
    caller.warn(at_line(
        name(), 0, fmt::format("this format does not keep the model's {}", fmt::join(lost, ", "))));
  }
  for (const auto& [sentence, notice] : changes_) {
    if (notice.is_raised()) caller.warn(at_line(name(), 0, sentence));
  }
  warnings_.give(caller);
}

}  // namespace trilume::gltf_writing

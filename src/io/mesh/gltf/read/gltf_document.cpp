#include "io/mesh/gltf/read/gltf_document.h"

#include <algorithm>
#include <climits>
#include <exception>
#include <mutex>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/cpu/threads.h"
#include "core/text.h"
#include "io/text/nesting.h"
#include "io/text/scalars.h"
#include "io/text/whole_text.h"

namespace trilume {
namespace {

// A file may expand to this many bytes, and this many more for each of its own.
constexpr std::size_t free_expansion = 250'000'000;
constexpr int expansion_per_byte = 1000;

constexpr const char* version_1_refusal =
    "this is glTF 1.0, and only glTF 2.0 can be read; gltf-pipeline can upgrade it";

/// Replaces the bytes that are not UTF-8, as browsers do.
std::string as_valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

[[noreturn]] void refuse_json(const GltfBytes& bytes, std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  throw ParseError(
      bytes.file->name(), 1 + std::ranges::count(before, '\n'),
      before.size() == text.size()
          ? "the JSON is malformed at its end"
          : fmt::format("the JSON is malformed at byte {}, {}", bytes.offset + std::ssize(before),
                        excerpt(text.substr(at, 20))));
}

}  // namespace

GltfDocument::GltfDocument(Context& context, const InputFile& file)
    : context_(context), file_(file), memory_(context), room_(context), input_bytes_(file.size()) {
  parse(file.read_up_to(0, 4) == "glTF" ? split_glb() : GltfBytes::all_of(file));
  check_version();
  for (const GltfValue& extension : (*this)["extensionsRequired"])
    required_.emplace(extension.text());
}

GltfDocument::~GltfDocument() = default;

GltfValue GltfDocument::operator[](std::string_view key) const {
  return GltfValue(*json_, name())[key];
}

/// Finds the BIN chunk, and returns the JSON chunk.
GltfBytes GltfDocument::split_glb() {
  constexpr Index json_start = 20;
  constexpr Index chunk_header = 8;
  const auto refuse = [&](const std::string& cause) { throw ParseError(name(), 0, cause); };
  const auto word = [&](Index offset) -> Index {
    return load_as<std::uint32_t>(file_.read_up_to(offset, 4).data());
  };
  const auto require_bytes = [&](Index declared) {
    if (declared <= file_.size()) return;
    refuse(fmt::format("the header declares {} bytes, but the file ends at byte {}", declared,
                       file_.size()));
  };
  if (file_.size() < json_start) refuse("the file ends within its GLB header");
  if (word(4) == 1) refuse(version_1_refusal);
  if (word(4) != 2)
    refuse(fmt::format("byte 4: this is GLB version {}, and only 2 can be read", word(4)));
  if (file_.read_up_to(16, 4) != "JSON") refuse("byte 16: the first chunk is not JSON");
  const Index json_end = json_start + word(12);
  require_bytes(std::max(word(8), json_end));
  // Some writers leave the padding of the JSON out of its length, and some leave it out altogether.
  for (const Index start : {json_end, (json_end + 3) / 4 * 4}) {
    if (start + chunk_header > file_.size()) break;
    if (file_.read_up_to(start + 4, 4) != std::string_view("BIN\0", 4)) continue;
    binary_chunk_ = {&file_, start + chunk_header, word(start)};
    require_bytes(binary_chunk_.offset + binary_chunk_.size);
    break;
  }
  return {&file_, json_start, json_end - json_start};
}

void GltfDocument::parse(const GltfBytes& bytes) {
  using nlohmann::json;
  if (bytes.size > INT_MAX) throw ParseError(name(), 0, "its JSON is over the limit of 2 GiB");
  const Reservation text_room = memory_.reserve(bytes.size);
  const std::string text = bytes.read();
  require_shallow_json(name(), text);
  // A long string is held twice by the lexer, and once by the tree.
  json_room_ =
      reserve_for_parser(memory_, text, {.per_byte = 4, .per_word = 64, .per_container = 64});
  try {
    json_ = std::make_unique<json>(json::parse(text));
  } catch (const json::parse_error& error) {
    const std::size_t at = std::max<std::size_t>(error.byte, 1) - 1;
    if (std::string_view(error.what()).find("ill-formed UTF-8") == std::string_view::npos)
      refuse_json(bytes, text, at);
    const Reservation repair_room = memory_.reserve(text.size(), 12);
    json_ = std::make_unique<json>(json::parse(as_valid_utf8(text), nullptr, false));
    if (json_->is_discarded()) refuse_json(bytes, text, at);
    warn("UTF-8", "its JSON is not UTF-8, so some characters of its names are replaced");
  } catch (const json::out_of_range& error) {
    const std::string_view message = error.what();
    const std::string_view quoted = message.substr(message.find('\'') + 1);
    refuse_json(bytes, text,
                text.find(quoted.substr(0, std::min<std::size_t>(quoted.size() - 1, 40))));
  }
}

void GltfDocument::check_version() const {
  const GltfValue version = (*this)["asset"]["version"];
  const std::string number = version.label();
  if (number == "2" || number.starts_with("2.")) return;
  // Version 1 kept its objects by name, and did not have to give its number.
  if (number == "1" || number.starts_with("1.") || (!version && (*this)["meshes"].is_object()))
    throw ParseError(name(), 0, version_1_refusal);
  version.fail(version ? fmt::format("is {}, and only glTF 2.0 can be read", excerpt(number))
                       : "is missing, so this is not a glTF file");
}

void GltfDocument::count_output(const GltfValue& culprit, Index count, std::size_t bytes_each) {
  output_bytes_ += static_cast<double>(count) * static_cast<double>(bytes_each);
  if (output_bytes_ <= free_expansion + expansion_per_byte * static_cast<double>(input_bytes_))
    return;
  culprit.fail(
      fmt::format("takes the model past the limit of {} and {} times the size of its files",
                  describe_bytes(free_expansion), expansion_per_byte));
}

void GltfDocument::make_room(const GltfValue& culprit, Index count, std::size_t bytes_each) {
  count_output(culprit, count, bytes_each);
  room_.add(count * bytes_each);
}

void GltfDocument::for_each_index(Index count, FunctionRef<void(Index)> work) const {
  std::mutex mutex;
  Index failed = count;
  std::exception_ptr error;
  parallel_for(context_, count, 1, [&](Index begin, Index end) {
    Index i = begin;
    try {
      for (; i < end; ++i) work(i);
    } catch (const Error&) {
      const std::scoped_lock lock(mutex);
      if (i > failed) return;
      failed = i;
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

void GltfDocument::warn(const GltfValue& place, const std::string& predicate) {
  warn(predicate, fmt::format("{} {}", printable(place.path()), predicate));
}

void GltfDocument::warn(const std::string& cause, std::string_view message) {
  warnings_.add(cause, at_line(name(), 0, message));
}

void GltfDocument::give_warnings() const {
  warnings_.give(context_);
  texture_warnings_.give(context_, name(), "textures");
}

void GltfDocument::omit(const std::string& thing) {
  constexpr std::size_t most_named = 30;
  if (!omissions_.contains(thing))
    omissions_.insert(omissions_.size() < most_named ? thing : "yet other data");
}

void GltfDocument::omit_extras(const GltfValue& object, std::string_view kind) {
  const std::string extras = object["extras"].to_json("targetNames");
  if (!extras.empty() && extras != "{}") omit(fmt::format("the extras of {}", kind));
}

}  // namespace trilume

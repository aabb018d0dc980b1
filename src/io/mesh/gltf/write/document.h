#pragma once

// What every part of the glTF writer adds to: the JSON, the buffer and the warnings.

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "trilume/core/scalar_type.h"
#include "trilume/core/vec.h"

#include "core/host_memory.h"
#include "core/warning_list.h"
#include "io/file/output_file.h"
#include "io/mesh/gltf/write/binary_buffer.h"

namespace trilume::gltf_writing {

using Json = nlohmann::json;

enum class BufferTarget : std::uint16_t { none = 0, vertices = 34962, indices = 34963 };

struct AccessorFormat {
  /// This is 1 to 4, or 16 for a matrix.
  int components = 1;
  BufferTarget target = BufferTarget::none;
  /// glTF has neither int32 nor float64.
  ScalarType type = ScalarType::float32;
};

/// A warning that any thread may raise, as often as it likes.
class Notice {
 public:
  void raise() {
    if (!is_raised()) raised_.store(true, std::memory_order_relaxed);
  }
  bool is_raised() const { return raised_.load(std::memory_order_relaxed); }

  /// Returns the value if it is finite, and otherwise raises this and returns 0.
  float finite(float value) {
    if (std::isfinite(value)) return value;
    raise();
    return 0;
  }
  Vec3f finite(Vec3f v) { return {finite(v.x), finite(v.y), finite(v.z)}; }

 private:
  std::atomic<bool> raised_ = false;
};

/// Returns the double whose text is the shortest that reads back to a finite float.
double shortest(float value);

class Document {
 public:
  Document(const Context& context, OutputFile& file);

  /// A context on the CPU, whatever the caller's is.
  Context& context() { return context_; }
  const std::filesystem::path& name() const { return file_.name(); }
  Json& root() { return root_; }

  /// Appends to one of the root's arrays, and returns the index there.
  Index add(const char* array, Json item);
  /// Returns an object's block for an extension, which it makes if need be.
  Json& extension(Json& object, std::string_view extension_name);

  /// Returns users' text as UTF-8. Text that is not is taken for Latin-1.
  std::string text(const std::string& given);
  /// Returns JSON text as a value, which is null for text that is empty or cannot be written.
  Json parsed_extras(const std::string& extras);
  /// Returns an object that has the name and the extras, unless they are empty.
  Json named(const std::string& item_name, const std::string& extras = {});
  /// Returns the nearest finite number within a range, and warns if that is another one.
  double in_range(double value, double least, double most, std::string_view what);

  Index add_view(LazyRows rows, BufferTarget target = BufferTarget::none);
  /// The rows may be longer than the format's, for alignment.
  Index add_accessor(const AccessorFormat& format, LazyRows rows);
  /// `row_at(i)` is called later, on any thread.
  template <class RowAt>
  Index add_accessor(const AccessorFormat& format, Index count, RowAt row_at) {
    using Row = decltype(row_at(0));
    const auto fill = [row_at](Index begin, Index end, char* bytes) {
      const RowAt local = row_at;  // no store can alias a copy
      for (Index i = begin; i < end; ++i, bytes += sizeof(Row)) {
        const Row row = local(i);
        std::memcpy(bytes, &row, sizeof(Row));
      }
    };
    return add_accessor(format, LazyRows{.count = count, .row_bytes = sizeof(Row), .fill = fill});
  }
  void set_bounds(Index accessor, Json least, Json most);
  /// Makes an object that lasts until the file is written, for the accessors that read it.
  template <class T, class... Arguments>
  T& keep(Arguments&&... arguments) {
    const auto kept = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept_.push_back(kept);
    return *kept;
  }

  /// The notice of something that the file lacks, such as "face attributes".
  Notice& loss(const std::string& what) { return losses_[what]; }
  /// The notice of something that had to change, as a sentence.
  Notice& change(const std::string& sentence) { return changes_[sentence]; }
  Notice& not_finite();
  WarningList& warnings() { return warnings_; }

  /// Writes the file and gives the warnings, through the caller's context.
  void commit(Context& caller, bool binary);

 private:
  void write_binary(Context& caller);
  void write_text(Context& caller);
  void give_warnings(const Context& caller);

  Context context_;
  OutputFile& file_;
  GrowingReservation room_;
  Json root_ = Json::object();
  BinaryBuffer buffer_;
  std::set<std::string> extensions_;
  std::vector<std::shared_ptr<void>> kept_;
  std::map<std::string, Notice> losses_;
  std::map<std::string, Notice> changes_;
  WarningList warnings_;
};

}  // namespace trilume::gltf_writing

#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "core/host_memory.h"
#include "core/warning_list.h"
#include "io/file/input_file.h"
#include "io/mesh/gltf/read/gltf_value.h"

namespace trilume {

/// A range of a file, which is read only when it is needed. Any thread may read it.
struct GltfBytes {
  const InputFile* file = nullptr;
  Index offset = 0;
  Index size = 0;

  static GltfBytes all_of(const InputFile& file) { return {&file, 0, file.size()}; }
  GltfBytes part(Index start, Index length) const { return {file, offset + start, length}; }
  std::string read() const { return file->read_up_to(offset, size); }
};

/// The JSON of a glTF or GLB file, with the accounts that all parts of the reader share. Only
/// `memory` and `for_each_index` may be used by several threads.
class GltfDocument {
 public:
  /// Throws ParseError unless the file is glTF 2.
  GltfDocument(Context& context, const InputFile& file);
  GltfDocument(const GltfDocument&) = delete;
  GltfDocument& operator=(const GltfDocument&) = delete;
  ~GltfDocument();

  GltfValue operator[](std::string_view key) const;
  const std::filesystem::path& name() const { return file_.name(); }
  /// A GLB file's BIN chunk. Its `file` is null if there is none.
  const GltfBytes& binary_chunk() const { return binary_chunk_; }
  bool requires_extension(std::string_view name) const { return required_.contains(name); }

  /// The size of the file, and of the files of its buffers that have been opened.
  Index input_bytes() const { return input_bytes_; }
  void add_input_bytes(Index bytes) { input_bytes_ += bytes; }
  /// Counts `count` things that the file expands to, and blames `culprit` when they pass the limit.
  void count_output(const GltfValue& culprit, Index count, std::size_t bytes_each = 1);
  /// Does the same for things that are not in a `Buffer`, and so also reserves their memory.
  void make_room(const GltfValue& culprit, Index count, std::size_t bytes_each = 1);
  const HostMemory& memory() const { return memory_; }

  /// Calls `work` for each index below `count`, in parallel. If several throw, the exception is
  /// that of the lowest index.
  void for_each_index(Index count, FunctionRef<void(Index)> work) const;

  /// Each `predicate` gives one warning, after the path of its first place.
  void warn(const GltfValue& place, const std::string& predicate);
  void warn(const std::string& cause, std::string_view message);
  WarningList& texture_warnings() { return texture_warnings_; }
  void give_warnings() const;

  /// Notes something that a model cannot hold.
  void omit(const std::string& thing);
  /// Notes the extras of an object of a kind, such as "skins", that has no place for them.
  /// The names of morph targets do not count.
  void omit_extras(const GltfValue& object, std::string_view kind);
  std::vector<std::string> omissions() const { return {omissions_.begin(), omissions_.end()}; }

 private:
  GltfBytes split_glb();
  void parse(const GltfBytes& bytes);
  void check_version() const;

  Context& context_;
  const InputFile& file_;
  HostMemory memory_;
  Reservation json_room_;
  GrowingReservation room_;
  std::unique_ptr<nlohmann::json> json_;
  GltfBytes binary_chunk_;
  std::set<std::string, std::less<>> required_;
  Index input_bytes_;
  double output_bytes_ = 0;
  WarningList warnings_;
  WarningList texture_warnings_;
  std::set<std::string> omissions_;
};

}  // namespace trilume

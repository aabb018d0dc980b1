#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilume/core/portable.h"

#include "io/file/file_descriptor.h"

namespace trilume {

/// A file that appears under its name, whole, at `commit`. Until then an older file of that name is
/// untouched. Standard output ("-"), pipes and devices are written directly. All methods throw
/// FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// As messages give it.
  const std::filesystem::path& name() const { return name_; }
  bool is_stream() const { return target_.empty(); }
  /// In lower case, with its dot; empty when there is none.
  std::string extension() const;

  /// For a child process that is to write it.
  int descriptor() const { return file_.get(); }

  void write(std::string_view bytes);
  /// Replaces bytes that have been written; not for a stream.
  void overwrite(Index offset, std::string_view bytes);
  /// Keeps the first `bytes`, and goes on from there; not for a stream.
  void cut(Index bytes);
  /// Keeps the first `bytes`, or all, which `commit` will then give the name "NAME.partial.EXT".
  void make_partial(std::optional<Index> bytes = {});
  /// Does all of `commit` that a full disk can fail. Of several files, finish all and then commit
  /// all.
  void finish();
  void commit();

 private:
  void open_beside_target();
  [[noreturn]] void fail() const;

  std::filesystem::path name_;
  /// Where the file will appear, past any symbolic links.
  std::filesystem::path target_;
  /// Empty while the file has no name, in which case even a killed process leaves nothing.
  std::filesystem::path temporary_;
  FileDescriptor file_;
};

/// Absolute, and past any symbolic links, even to a file that does not exist yet.
std::filesystem::path resolved_path(const std::filesystem::path& path);

/// "NAME.partial.EXT".
std::filesystem::path partial_path(std::filesystem::path path);

bool is_standard_output(const std::filesystem::path& path);

/// Whether writing to one path would replace the other.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace trilume

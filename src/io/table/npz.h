#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/buffer.h"
#include "trilume/core/matrix.h"

#include "io/file/deflate.h"
#include "io/file/output_file.h"
#include "io/table/npy.h"

namespace trilume {

/// Named arrays on their way to an NPZ file: a ZIP of compressed NPY files, as `numpy.load` opens.
/// Adding an array only copies it to the host, so another thread can do the slow part:
///
///     NpzArchive archive(host);
///     archive.add<float>(context, "points", {points.size(), 3}, points);
///     archive.write(file);
///
/// The same calls give the same bytes, whatever the number of threads.
class NpzArchive {
 public:
  /// `host` is a CPU context, which lends memory and threads. Archives may share it across threads.
  explicit NpzArchive(Context& host) : host_(&host) {}

  /// The values are a `Buffer` or `View`, on the CPU or on `context`'s device, of `Number`s or of
  /// vectors of them. Those of a large array may follow through `append`.
  template <class Number, class Array>
  void add(Context& context, const std::string& name, const std::vector<Index>& shape,
           const Array& values) {
    add_member(name, npy_type<Number>(), sizeof(Number), shape);
    append(context, name, values);
  }
  template <class Array>
  void append(Context& context, const std::string& name, const Array& values) {
    append_bytes(context, name,
                 {reinterpret_cast<const std::byte*>(values.data()),
                  static_cast<Index>(values.size_bytes()), values.device()});
  }

  /// Adds a scalar, which is an array of no dimensions.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void add(const std::string& name, Number value) {
    add<Number>(*host_, name, {}, View<const Number>(&value, 1, Device::cpu()));
  }
  /// Adds a string, which must be ASCII.
  void add_text(const std::string& name, std::string_view text);
  /// Adds a 4 by 4 array of float64.
  void add(const std::string& name, const Matrix4& matrix);

  /// Returns the count of bytes that wait to be compressed.
  std::size_t waiting_bytes() const;
  /// Compresses those bytes now, to free their memory.
  void compress();
  /// Writes the archive. Call it once, when every array is whole. It does not commit the file.
  /// Throws FileError.
  void write(OutputFile& file);

 private:
  struct Member {
    std::string name;
    /// The size in bytes of the whole array, with its NPY header.
    std::uint64_t full_size;
    DeflateStream stream;
    std::vector<Buffer<std::byte>> waiting;
  };

  void add_member(const std::string& name, const std::string& type, std::size_t number_bytes,
                  const std::vector<Index>& shape);
  void append_bytes(Context& context, const std::string& name, View<const std::byte> bytes);

  Context* host_;
  std::vector<Member> members_;
};

}  // namespace trilume

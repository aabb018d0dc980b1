#pragma once

#include "core/parallel/strided.h"
#include "io/image/image_reader.h"
#include "io/table/npy.h"

namespace trilume {

/// The images in an NPY file, which must outlive this. Its methods throw FileError.
class NpyImages {
 public:
  /// A stack has a first axis for its images.
  enum class Holds : std::uint8_t { one, one_or_stack };

  NpyImages(const InputFile& file, Holds holds, const WarningCallback& warn);

  Index count() const { return shape_[0]; }
  DecodedImage read(const HostMemory& memory, Index image) const;

 private:
  void read_type(const WarningCallback& warn);

  const InputFile& file_;
  NpyLayout layout_;
  /// The counts of images, rows, columns and channels.
  std::vector<Index> shape_;
  NumberType stored_;
  NumberType wanted_;
};

}  // namespace trilume

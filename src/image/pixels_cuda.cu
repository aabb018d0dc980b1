#include "core/cuda/check.cuh"
#include "core/cuda/queue.h"
#include "image/pixels.h"

namespace trilume {

void copy_rows(Cuda on, const ImageView& from, const MutableImageView& to) {
  const Index bytes = from.row_bytes();
  for (Index k = 0; k < from.count; ++k) {
    const std::byte* source = from.row<std::byte>(0, k);
    std::byte* target = to.row<std::byte>(0, k);
    if (from.pitch == bytes && to.pitch == bytes && from.device != to.device) {
      copy_frame_across(on, {source, bytes * from.height, from.device},
                        {target, bytes * from.height, to.device});
    } else {
      check_cuda(cudaMemcpy2DAsync(target, to.pitch, source, from.pitch, bytes, from.height,
                                   cudaMemcpyDefault, on.stream()),
                 "copying an image");
    }
  }
}

}  // namespace trilume

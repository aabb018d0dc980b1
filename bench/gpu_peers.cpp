#include "gpu_peers.h"

#include <cmath>
#include <memory>

#include <dlfcn.h>
#include <fmt/format.h>

#include "trilume/core/vec.h"

#include "harness.h"

namespace trilume::bench {
namespace {

/// Returns null if none of the libraries has the function.
void* find_function(std::initializer_list<std::string_view> libraries, const std::string& name) {
  for (const std::string_view library : libraries) {
    for (const char* form : {"lib{}.so.13", "lib{}.so.12", "/usr/local/cuda/lib64/lib{}.so"}) {
      void* handle = dlopen(fmt::format(fmt::runtime(form), library).c_str(), RTLD_LAZY);
      if (void* found = handle != nullptr ? dlsym(handle, name.c_str()) : nullptr) return found;
    }
  }
  return nullptr;
}

template <class... Arguments>
Routes route(void* function, const std::string& name, Arguments... arguments) {
  if (function == nullptr) return {};
  return {
      [=] { check(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0, name); }};
}

/// NPP's stream context, as NPP lays it out, with the limits of a Hopper GPU.
struct NppStream {
  void* stream;
  int device;
  int multiprocessors;
  int threads_per_multiprocessor = 2048;
  int threads_per_block = 1024;
  std::size_t shared_bytes = 49152;
  int major = 9;
  int minor = 0;
  unsigned stream_flags = 1;
  int reserved = 0;
};
struct Rectangle {
  int x, y, width, height;
};
constexpr int replicate = 2;

Vec2i sides_of(const ImageView& image) { return {image.width, image.height}; }
int step_of(const ImageView& image) { return static_cast<int>(image.pitch); }
Rectangle all_of(const ImageView& image) { return {0, 0, image.width, image.height}; }

template <class... Arguments>
Routes npp(const NppJob& job, std::string_view function, Arguments... arguments) {
  const std::string name =
      fmt::format("nppi{}_{}_C{}{}R_Ctx", function, job.in.type == ScalarType::uint8 ? "8u" : "32f",
                  job.in.channels, job.out.channels != job.in.channels ? "C1" : "");
  const Device device = job.context.device();
  return route(find_function({"nppif", "nppig", "nppicc", "nppidei"}, name), name, arguments...,
               NppStream{job.context.stream(), device.index(),
                         list_devices().devices[1 + device.index()].processors});
}

template <class... Arguments>
Routes npp_filter(const NppJob& job, std::string_view function, Arguments... arguments) {
  return npp(job, function, job.in.data, step_of(job.in), sides_of(job.in), Vec2i{}, job.out.data,
             step_of(job.out), sides_of(job.out), arguments..., replicate);
}

Routes operator+(Routes a, const Routes& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// Returns the routes, made to keep `kept` alive, since they point into it.
template <class Kept>
Routes keeping(const std::shared_ptr<Kept>& kept, Routes routes) {
  for (auto& each : routes) each = [kept, inner = each] { inner(); };
  return routes;
}

std::shared_ptr<Buffer<float>> uploaded(Context& context, const std::vector<float>& values) {
  return std::make_shared<Buffer<float>>(to_device(context, values));
}

Routes in_two_passes(const NppJob& job, const Filter& filter) {
  if (job.in.type != ScalarType::float32) return {};
  const auto between =
      std::make_shared<Image<float>>(job.context, job.in.width, job.in.height, job.in.channels);
  const auto weights = uploaded(job.context, filter.weights());
  const int side = filter.width();
  const Routes both = npp_filter({job.context, job.in, *between}, "FilterRowBorder",
                                 weights->data(), side, side / 2) +
                      npp_filter({job.context, *between, job.out}, "FilterColumnBorder",
                                 weights->data(), side, side / 2);
  if (both.size() < 2) return {};
  return {[both, between, weights] {
    for (const auto& pass : both) pass();
  }};
}

}  // namespace

Routes NppJob::gray() const {
  return npp(*this, "RGBToGray", in.data, step_of(in), out.data, step_of(out), sides_of(in));
}

Routes NppJob::transpose() const {
  return npp(*this, "Transpose", in.data, step_of(in), out.data, step_of(out), sides_of(in));
}

Routes NppJob::gaussian(const Filter& filter) const {
  const auto weights = uploaded(context, filter.weights());
  const int side = filter.width();
  std::vector<double> square;
  for (const float y : filter.along_y()) {
    for (const float x : filter.weights()) square.push_back(1.0 * x * y);
  }
  return keeping(weights, npp_filter(*this, "FilterGaussAdvancedBorder", side, weights->data())) +
         in_two_passes(*this, filter) + kernel(Filter::kernel(side, square)) +
         (side == 5 || side == 7 ? npp_filter(*this, "FilterGaussBorder", side == 5 ? 201 : 400)
                                 : Routes());
}

Routes NppJob::box(const Filter& filter) const {
  const int side = filter.width();
  return npp_filter(*this, "FilterBoxBorder", Vec2i{side, side}, Vec2i{side / 2, side / 2}) +
         in_two_passes(*this, filter);
}

Routes NppJob::sobel() const { return npp_filter(*this, "FilterSobelVertBorder"); }

Routes NppJob::kernel(const Filter& filter) const {
  if (in.type != ScalarType::float32) return {};
  const auto weights = uploaded(context, filter.weights());
  return keeping(weights, npp_filter(*this, "FilterBorder", weights->data(),
                                     Vec2i{filter.width(), filter.height()},
                                     Vec2i{filter.width() / 2, filter.height() / 2}));
}

Routes NppJob::halve() const {
  const auto weights = uploaded(context, {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f});
  return keeping(weights,
                 npp_filter(*this, "FilterGaussPyramidLayerDownBorder", 2.0f, 5, weights->data()));
}

Routes NppJob::resize(Interpolation interpolation) const {
  return npp(*this, "Resize", in.data, step_of(in), sides_of(in), all_of(in), out.data,
             step_of(out), sides_of(out), all_of(out), 1 << static_cast<int>(interpolation));
}

Routes NppJob::warp(const Homography& matrix) const {
  const auto kept = std::make_shared<Homography>(matrix);
  return keeping(kept, npp(*this, "WarpPerspective", in.data, sides_of(in), step_of(in), all_of(in),
                           out.data, step_of(out), all_of(out), kept->data(), 2));
}

Routes cublas_product(Context& context, const MatrixView& a, const MatrixView& b,
                      const MutableMatrixView& out) {
  const auto cublas = [](const std::string& name, auto... arguments) {
    return route(find_function({"cublas"}, name), name, arguments...);
  };
  static void* handle = nullptr;
  static constexpr float one = 1;
  static constexpr float zero = 0;
  if (handle == nullptr) {
    for (const auto& create : cublas("cublasCreate_v2", &handle)) create();
  }
  for (const auto& adopt : cublas("cublasSetStream_v2", handle, context.stream())) adopt();
  // cuBLAS is column-major and our matrices are row-major, so the operands change places.
  const auto n = static_cast<int>(out.columns);
  const auto k = static_cast<int>(a.columns);
  return cublas("cublasSgemmStridedBatched", handle, 0, 0, n, static_cast<int>(out.rows), k, &one,
                b.data, n, b.matrix_stride, a.data, k, a.matrix_stride, &zero, out.data, n,
                out.matrix_stride, static_cast<int>(out.count)) +
         (out.count == 1 ? cublas("cublasSgemm_v2", handle, 0, 0, n, static_cast<int>(out.rows), k,
                                  &one, b.data, n, a.data, k, &zero, out.data, n)
                         : Routes());
}

double queued_ms(Context& context, const std::function<void()>& work) {
  const int calls = context.device().is_cuda() ? 10 : 1;
  return median_ms(context,
                   [&] {
                     for (int k = 0; k < calls; ++k) work();
                   }) /
         calls;
}

double best_ms(Context& context, const Routes& routes) {
  double best = NAN;
  for (const auto& each : routes) best = std::fmin(best, queued_ms(context, each));
  return best;
}

}  // namespace trilume::bench

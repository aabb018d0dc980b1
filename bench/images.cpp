// Image kernels and matrix products.

#include <cstring>

#include <fmt/format.h>

#include "core/math/bits.h"
#include "gpu_peers.h"
#include "harness.h"
#include "image/pixels.h"

namespace trilume::bench {
namespace {

constexpr int image_side = 8192;

template <class T>
void fill_randomly(View<T> values, std::uint64_t seed) {
  for (Index i = 0; i < values.size(); ++i) {
    const std::uint64_t bits = mix_bits((seed << 40) + i);
    values.data()[i] = std::is_same_v<T, float>
                           ? static_cast<T>(static_cast<float>(bits >> 40) * 0x1p-23f - 1)
                           : static_cast<T>(bits & 255);
  }
}

/// Times a copy that reads and writes `bytes` in all, as a lower bound for a kernel.
double floor_ms(Context& context, Index bytes) {
  Buffer<std::byte> from(context, bytes / 2);
  Buffer<std::byte> to(context, bytes / 2);
  return queued_ms(context, [&] { copy(context, from, to.view()); });
}

struct ImageWork {
  std::string name;
  ScalarType type;
  int channels;
  std::function<void(Context&, const ImageView&, const MutableImageView&)> run;
  std::function<Routes(const NppJob&)> npp;
  int out_side = image_side;
  int out_channels = channels;
};

ImageWork filtering(std::string name, const Filter& weights,
                    Routes (NppJob::*npp)(const Filter&) const,
                    ScalarType type = ScalarType::float32, int channels = 1) {
  return {std::move(name), type, channels,
          [=](Context& on, const ImageView& in, const MutableImageView& out) {
            filter(on, in, weights, out);
          },
          [=](const NppJob& job) { return npp != nullptr ? (job.*npp)(weights) : job.sobel(); }};
}

ImageWork resizing(std::string name, int out_side, Interpolation interpolation) {
  return {std::move(name),
          ScalarType::float32,
          1,
          [=](Context& on, const ImageView& in, const MutableImageView& out) {
            resize(on, in, out, interpolation);
          },
          [=](const NppJob& job) { return job.resize(interpolation); },
          out_side};
}

std::vector<ImageWork> all_work() {
  using enum ScalarType;
  using In = const ImageView&;
  using Out = const MutableImageView&;
  const auto swap = [](Context& on, In in, Out out) { transpose(on, in, out); };
  const auto half = [](Context& on, In in, Out out) { halve(on, in, out); };
  static constexpr Homography tilt{1.12, 0.09, -700, -0.08, 1.1, -60, 2e-6, 3e-6, 1};
  std::vector<double> square(25);
  for (std::size_t k = 0; k < square.size(); ++k) square[k] = 1.0 / static_cast<double>(20 + k);
  return {{"RGB8 to grey", uint8, 3, [](Context& on, In in, Out out) { gray(on, in, out); },
           &NppJob::gray, image_side, 1},
          {"Transpose", float32, 1, swap, &NppJob::transpose},
          {"Transpose, uint8", uint8, 1, swap, &NppJob::transpose},
          filtering("Gaussian 5x5", Filter::gaussian(1, 2), &NppJob::gaussian),
          filtering("Gaussian 7x7", Filter::gaussian(1), &NppJob::gaussian),
          filtering("Gaussian 21x21", Filter::gaussian(3.3), &NppJob::gaussian),
          filtering("Gaussian 7x7, RGB8", Filter::gaussian(1), &NppJob::gaussian, uint8, 3),
          filtering("Box 9x9", Filter::box(9), &NppJob::box),
          filtering("Sobel", Filter::sobel(ImageAxis::x), nullptr),
          filtering("Any 5x5", Filter::kernel(5, square), &NppJob::kernel),
          {"Halve", float32, 1, half, &NppJob::halve, image_side / 2},
          {"Halve, uint8", uint8, 1, half, &NppJob::halve, image_side / 2},
          resizing("Resize to 6000, linear", 6000, Interpolation::linear),
          resizing("Resize to 3000, area", 3000, Interpolation::area),
          {"Warp, linear", float32, 1, [](Context& on, In in, Out out) { warp(on, in, tilt, out); },
           [](const NppJob& job) { return job.warp(tilt); }}};
}

Index bytes_of(const ImageView& image) { return image.pitch * image.height; }

void run_image_work(Setup& setup, const ImageWork& work) {
  const auto make_in = [&](Context& on) {
    return make_image(on, work.type, image_side, image_side, work.channels);
  };
  const auto make_out = [&](Context& on) {
    return make_image(on, work.type, work.out_side, work.out_side, work.out_channels);
  };
  AnyImage in = make_in(setup.cpu);
  AnyImage out = make_out(setup.cpu);
  std::visit([](auto& image) { fill_randomly(image.values(), 1); }, in);
  const double cpu = queued_ms(setup.cpu, [&] { work.run(setup.cpu, in, out); });
  if (!setup.gpu) return print_row(fmt::format("{} | | | | | {:.1f}", work.name, cpu));

  Context& gpu = *setup.gpu;
  AnyImage gpu_in = make_in(gpu);
  AnyImage gpu_out = make_out(gpu);
  copy_image(gpu, in, gpu_in);
  const double ms = queued_ms(gpu, [&] { work.run(gpu, gpu_in, gpu_out); });
  AnyImage back = make_out(setup.cpu);
  copy_image(gpu, gpu_out, back);
  check(std::memcmp(ImageView(back).data, ImageView(out).data, bytes_of(out)) == 0, work.name);
  const double floor = floor_ms(gpu, bytes_of(in) + bytes_of(out));
  const double npp = setup.with_peers ? best_ms(gpu, work.npp({gpu, gpu_in, gpu_out})) : NAN;
  print_row(fmt::format("{} | {:.3f} | {:.3f} | {:.0f}% | {:.3f} | {:.1f}", work.name, ms, floor,
                        100 * floor / ms, npp, cpu));
}

/// Compares some elements of a matrix product with their values in float64.
double relative_error(const Buffer<float>& a, const Buffer<float>& b, const std::vector<float>& out,
                      Index n) {
  double wrong = 0;
  double size = 0;
  for (Index sample = 0; sample < 200; ++sample) {
    const auto i = static_cast<Index>(mix_bits(sample) % out.size());
    double truth = 0;
    for (Index k = 0; k < n; ++k)
      truth += 1.0 * a.data()[i / n * n + k] * b.data()[(i / n / n * n + k) * n + i % n];
    wrong += (out[i] - truth) * (out[i] - truth);
    size += truth * truth;
  }
  return std::sqrt(wrong / size);
}

}  // namespace

void run_images(Setup& setup) {
  print_table(
      "Image kernels, on 8192x8192 float32 unless said",
      "Kernel | GPU ms | Copy, ms | Share of the copy's bandwidth | NPP's best route, ms | CPU ms");
  for (const ImageWork& work : all_work()) run_image_work(setup, work);
}

void run_matrices(Setup& setup) {
  print_table("Products of float32 matrices",
              "Side | Count | Device | ms | TFLOP/s | Relative error | cuBLAS, ms | Its error");
  for (const auto& shape : {std::pair<Index, Index>(4096, 1),
                            {8192, 1},
                            {2048, 1},
                            {1024, 1},
                            {4, 1 << 22},
                            {3, 1 << 22}}) {
    const Index n = shape.first;
    const Index count = shape.second;
    Buffer<float> a(setup.cpu, n * n * count);
    Buffer<float> b(setup.cpu, a.size());
    fill_randomly(a.view(), 1);
    fill_randomly(b.view(), 2);
    for (Context* context : setup.contexts()) {
      const Device device = context->device();
      if (device.is_cpu() && n > 4096) continue;
      Buffer<float> values[] = {
          to_device(*context, a), to_device(*context, b), {*context, a.size()}};
      const auto matrix = [&](int k) {
        return MutableMatrixView(values[k].data(), n, n, device, count);
      };
      const auto error = [&] { return relative_error(a, b, to_host(*context, values[2]), n); };
      const double ms =
          queued_ms(*context, [&] { matmul(*context, matrix(0), matrix(1), matrix(2)); });
      const double own_error = error();
      check(own_error < 1e-5, "the product");
      std::string peer = " | ";
      if (device.is_cuda() && setup.with_peers) {
        const double peer_ms =
            best_ms(*context, cublas_product(*context, matrix(0), matrix(1), matrix(2)));
        peer = fmt::format("{:.3f} | {:.1e}", peer_ms, std::isnan(peer_ms) ? NAN : error());
      }
      print_row(fmt::format("{} | {} | {} | {:.3f} | {:.3g} | {:.1e} | {}", n, count, device.name(),
                            ms, 2e-9 * static_cast<double>(n * n * n * count) / ms, own_error,
                            peer));
    }
  }
}

}  // namespace trilume::bench

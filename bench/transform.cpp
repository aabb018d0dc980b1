#include "trilume/mesh/transform.h"

#include <fmt/format.h>

#include "core/parallel/primitives.h"
#include "harness.h"

namespace trilume::bench {
namespace {

constexpr Index full_count = 100'000'000;

/// Takes (1, 1, 1) to (10, 26, 42).
Matrix4 test_matrix() { return {{{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}, {0, 0, 0, 1}}}}; }

template <class Vector>
Buffer<Vector> ones(Context& context, Index count) {
  Buffer<Vector> vectors(context, count);
  fill_fields(context, vectors.view(), 1.0f);
  return vectors;
}

template <class Vector>
void check_results(Context& context, const Buffer<Vector>& output) {
  for (const Index i : {Index{0}, output.size() / 2, output.size() - 1}) {
    const Vector v = read_element(context, output, i);
    check(v.x == 10 && v.y == 26 && v.z == 42, "a transformed vertex");
  }
}

template <class Vector>
void run_resident(Context& context, std::string_view layout) {
  const Buffer<Vector> input = ones<Vector>(context, full_count);
  Buffer<Vector> output(context, full_count);
  const double copy_ms = median_ms(context, [&] { copy(context, input, output.view()); });
  const double ms =
      median_ms(context, [&] { transform_points(context, test_matrix(), input, output); });
  check_results(context, output);
  print_row(fmt::format("{} | {} | {:.3f} | {:.3f} | {:.1f}%", context.device().name(), layout, ms,
                        copy_ms, 100 * copy_ms / ms));
}

void run_sweep(Context& cpu, Context& gpu) {
  print_table("Transforming xyzw vertices, by count",
              "Vertices | cpu ms | GPU, resident | GPU, from the host and back");
  for (Index count = 1000; count <= full_count; count *= 10) {
    const Buffer<Vec4f> input = ones<Vec4f>(cpu, count);
    Buffer<Vec4f> output(cpu, count);
    const Buffer<Vec4f> resident = ones<Vec4f>(gpu, count);
    Buffer<Vec4f> moved(gpu, count);
    const double round_trip = median_ms(gpu, [&] {
      copy(gpu, input, moved.view());
      transform_points(gpu, test_matrix(), moved, moved);
      copy(gpu, moved, output.view());
    });
    check_results(cpu, output);
    print_row(
        fmt::format("{} | {:.3g} | {:.3g} | {:.3g}", count,
                    median_ms(cpu, [&] { transform_points(cpu, test_matrix(), input, output); }),
                    median_ms(gpu, [&] { transform_points(gpu, test_matrix(), resident, moved); }),
                    round_trip));
  }
}

}  // namespace

void run_transform(Setup& setup) {
  print_table("Transforming 100 M vertices",
              "Device | Layout | ms | A copy, ms | Share of its bandwidth");
  for (Context* context : setup.contexts()) {
    run_resident<Vec4f>(*context, "xyzw");
    run_resident<Vec3f>(*context, "xyz");
  }
  if (setup.gpu) run_sweep(setup.cpu, *setup.gpu);
}

}  // namespace trilume::bench

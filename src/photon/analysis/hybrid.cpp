// The hybrid picture of "trilume/photon/display.h". It has the two passes of photon mapping (Jensen
// 1996, "Global Illumination using Photon Maps"), with the triangles as the bins of the density
// estimate.

#include <algorithm>

#include "trilume/photon/options.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/warning_gatherer.h"
#include "photon/analysis/hybrid_kernels.h"
#include "photon/geometry/detector_state.h"
#include "photon/source/emission.h"
#include "photon/transport/transport.h"
#include "render/camera/frame.h"

namespace trilume::photon {
namespace {

/// Returns the 99th percentile of the values that are lit, or 0 for a black picture.
float white_level(std::vector<float> values) {
  std::erase(values, 0);
  if (values.empty()) return 0;
  const auto level = values.end() - 1 - std::ssize(values) / 100;
  std::ranges::nth_element(values, level);
  return *level;
}

}  // namespace

HybridPicture render_hybrid(Context& context, const Detector& detector, const Camera& camera,
                            const HybridOptions& options) {
  require_detector_on_device(context, detector, "render_hybrid");
  require_camera(camera, "render_hybrid");
  require_in_range(options, "render_hybrid");
  const Scene& scene = detector.scene();
  std::vector<Index> starts{0};
  for (const Instance& instance : scene.instances())
    starts.push_back(starts.back() + scene.meshes()[instance.mesh]->triangles.size());
  const Buffer<Index> device_starts = to_device(context, starts);
  Buffer<std::uint32_t> counts(context, 2 * starts.back());
  const PhotonMap map{detector.state().solids.view(), device_starts, counts};

  HybridPicture picture{{context, camera.width, camera.height, 3},
                        {context, camera.width, camera.height, 3}};
  const View<float> exitance = picture.exitance.values();
  fill_fields(context, exitance, 0);
  const Options transport{.seed = options.seed, .max_steps = options.max_steps};
  Transporter light_paths(context, detector, transport, StopAt::first_diffuse);
  // Rays that were absorbed by chance would only add noise.
  const Options weighted{.seed = options.seed, .max_steps = options.max_steps, .weighted = true};
  Transporter camera_paths(context, detector, weighted, StopAt::first_diffuse);
  const Lens lens = make_lens(camera, scene.origin());
  const float scale = 1 / static_cast<float>(options.photons * options.samples);
  WarningGatherer warnings;
  for (int channel = 0; channel < 3; ++channel) {
    const float wavelength = options.wavelengths[channel];
    const auto report = [&](double done) {
      context.report_progress("rendering", (channel + done) / 3);
    };
    // All three wavelengths use the same random numbers, so that their noise has no colour.
    const Emission light = warnings.during(context, [&] {
      return Emission(context, detector, {Isotropic{{options.light}, options.photons, wavelength}},
                      transport);
    });
    fill_fields(context, counts.view(), 0);
    light_paths.run(
        0, options.photons,
        [&](Index first, View<Photon> photons) { light.emit(context, first, photons); },
        [&](Index first, const Batch& batch) {
          for_each(context, batch.photons.size(), DepositPhotons{batch.photons, map});
          report(0.5 * static_cast<double>(first) / static_cast<double>(options.photons));
        });
    for (int pass = 0; pass < options.samples; ++pass) {
      camera_paths.run(
          0, exitance.size() / 3,
          [&](Index first, View<Photon> photons) {
            for_each(context, photons.size(),
                     EmitFromCamera{lens, camera.width, wavelength, options.seed,
                                    static_cast<std::uint64_t>(pass), first, photons});
          },
          [&](Index first, const Batch& batch) {
            for_each(context, batch.photons.size(),
                     GatherLight{batch.photons, map, scale, exitance.data() + 3 * first + channel});
            report(0.5 + 0.5 * (pass + 1) / options.samples);
          });
    }
  }
  const float white = white_level(to_host(context, exitance));
  if (white == 0)
    context.warn("the picture is black: the camera sees no diffuse surface that the light reaches");
  for_each(context, exitance.size(),
           Expose{exitance, white > 0 ? static_cast<float>(options.exposure) / white : 0,
                  picture.color.values()});
  return picture;
}

}  // namespace trilume::photon

// Files of photons and of particle steps.

#include "io/table/column_file.h"
#include "photon/source/source_checks.h"

namespace trilume::photon {
namespace {

ArrayForm photon_form() {
  return {.things = "photons",
          .required = {{"position_x", "pos_x", "x"},
                       {"position_y", "pos_y", "y"},
                       {"position_z", "pos_z", "z"},
                       {"direction_x", "dir_x", "dx"},
                       {"direction_y", "dir_y", "dy"},
                       {"direction_z", "dir_z", "dz"},
                       {"wavelength", "wavelengths"}},
          .optional = {{"time", "t"},
                       {"polarization_x", "pol_x"},
                       {"polarization_y", "pol_y"},
                       {"polarization_z", "pol_z"},
                       {"weight", "weights"},
                       {"flags"},
                       {"event", "event_id", "evidx"},
                       {"photon"},
                       {"step"},
                       // These are known so that a file of final photons can be read without a
                       // warning.
                       {"channel"},
                       {"solid"},
                       {"placement"},
                       {"triangle"}},
          .widths = {7, 8},
          .wanted_shape = "N x 7 (position, direction, wavelength) or N x 8 (then time)"};
}

ArrayForm step_form() {
  return {.things = "particle steps",
          .required = {{"start_x", "x0"},
                       {"start_y", "y0"},
                       {"start_z", "z0"},
                       {"end_x", "x1"},
                       {"end_y", "y1"},
                       {"end_z", "z1"}},
          .optional = {{"beta"},
                       {"edep", "energy"},
                       {"time", "t", "t0"},
                       {"charge"},
                       {"event", "event_id"}},
          .widths = {7, 8, 9},
          .wanted_shape = "N x 7 (start, end, beta), N x 8 (then energy) or N x 9 (then time)"};
}

struct StepBuffers {
  Buffer<Vec3d> start, end;
  Buffer<float> beta, energy;
  Buffer<double> time;
  Buffer<float> charge;
  Buffer<std::int32_t> event;
};

template <class Kind>
Kind checked(Context& context, const ColumnFile& file, Kind source) {
  if (const auto fault = find_fault(context, source)) file.refuse_row(fault->row, fault->cause);
  return source;
}

}  // namespace

GivenPhotons load_photons(Context& context, const std::filesystem::path& path) {
  ColumnFile file(path, photon_form());
  file.require_unit(0, 3, "mm");
  file.require_unit(6, 1, "nm");
  file.require_unit(7, 1, "ns");
  const auto photons = std::make_shared<Photons>();
  Buffer<double> numbers;
  file.want<double>(0, photons->position);
  file.want<float>(3, photons->direction);
  file.want<float>(6, photons->wavelength);
  file.want<double>(7, photons->time);
  file.want<float>(8, photons->polarization);
  file.want<float>(11, photons->weight);
  file.want<std::uint32_t>(12, photons->flags);
  file.want<std::int32_t>(13, photons->event);
  file.want<double>(14, numbers);
  file.want<std::int32_t>(15, photons->step);
  file.want<std::int32_t>(16, photons->channel);
  file.want<std::int32_t>(17, photons->solid);
  file.want<std::int32_t>(18, photons->placement);
  file.want<std::int32_t>(19, photons->triangle);
  file.read(context);

  std::vector<std::int64_t> whole;
  for (const double number : to_host(context, numbers)) {
    if (!(std::fabs(number) < 0x1p53 && number == std::rint(number)))
      file.refuse_row(std::ssize(whole), "photon must be a whole number");
    whole.push_back(static_cast<std::int64_t>(number));
  }
  photons->photon = to_device(context, whole);
  return checked(context, file, GivenPhotons{photons->view(), 1, photons});
}

ParticleSteps load_steps(Context& context, const std::filesystem::path& path) {
  ColumnFile file(path, step_form());
  file.require_unit(0, 6, "mm");
  file.require_unit(7, 1, "MeV");
  file.require_unit(8, 1, "ns");
  const auto steps = std::make_shared<StepBuffers>();
  file.want<double>(0, steps->start);
  file.want<double>(3, steps->end);
  file.want<float>(6, steps->beta);
  file.want<float>(7, steps->energy);
  file.want<double>(8, steps->time);
  file.want<float>(9, steps->charge);
  file.want<std::int32_t>(10, steps->event);
  file.read(context);
  return checked(context, file,
                 ParticleSteps{.start = steps->start,
                               .end = steps->end,
                               .beta = steps->beta,
                               .energy = steps->energy,
                               .time = steps->time,
                               .charge = steps->charge,
                               .event = steps->event,
                               .owner = steps});
}

}  // namespace trilume::photon

// Files of photons and of particle steps.

#include "io/table/column_file.h"
#include "photon/source/source_checks.h"

namespace trilume::photon {
namespace {

WantedColumn time_column() {
  return {.names = {"time", "t", "t0", "global_time", "start_time", "pre_time"},
          .unit = "ns",
          .lookalikes = {"t1", "tof", "thit", "tglobal", "tstart", "tpre"}};
}

WantedColumn event_column() {
  WantedColumn event = number_column({"event", "evt"});
  event.names.insert(event.names.end(), {"evidx", "ev_id", "i_event"});
  return event;
}

ArrayForm photon_form() {
  WantedColumns optional =
      concatenated({{time_column()},
                    vector_columns({"polarization_?", "polarisation_?", "pol_?"}, any_scale),
                    {{{"weight", "weights"}, "1"}, {{"flags"}}, event_column()}});
  // The last four are known so that a file of final photons can be read without a warning.
  for (const char* name : {"photon", "step", "channel", "solid", "placement", "triangle"})
    optional.push_back({.names = {name}, .is_minor = true});
  return {.things = "photons",
          .required = concatenated({vector_columns({"position_?", "pos_?", "?"}, "mm"),
                                    direction_columns(),
                                    {wavelength_column()}}),
          .optional = std::move(optional),
          .widths = {7, 8},
          .wanted_shape = "N x 7 (position, direction, wavelength) or N x 8 (then time)"};
}

ArrayForm step_form() {
  // Where the start is x1, the end is x2.
  return {.things = "particle steps",
          .required = concatenated(
              {vector_columns({"start_?", "?0", "pre_?", "pre_pos_?", "pre_step_?", "?1"}, "mm"),
               vector_columns(
                   {"end_?", "?1", "post_?", "post_pos_?", "post_step_?", "stop_?", "?2"}, "mm")}),
          .optional = {{{"beta"}, "1"},
                       {.names = {"edep", "energy_deposit", "energy_deposited", "deposited_energy",
                                  "total_energy_deposit", "energy_dep", "energy", "de"},
                        .unit = "MeV",
                        .lookalikes = {"eloss", "dedx"}},
                       time_column(),
                       {{"charge", "pdg_charge", "particle_charge"}, "e"},
                       event_column()},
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

#pragma once

// The option tables of optical photons; see "trilume/core/options.h".

#include <string>

#include "trilume/core/options.h"
#include "trilume/io/options.h"
#include "trilume/photon/display.h"
#include "trilume/photon/pmt.h"
#include "trilume/photon/scene_run.h"

namespace trilume {

template <>
inline const Choices choices<photon::FirstScatter>{"free", "force", "forbid"};
template <>
inline const Choices choices<photon::Velocity>{"group", "phase"};
template <>
inline const Choices choices<photon::ThinFilm::DetectPer>{"absorbed", "incident"};
template <>
inline const Choices choices<photon::PdfMethod>{"histogram", "adaptive", "kernel"};
template <>
inline const Choices choices<photon::ColorBy>{"charge", "time"};

namespace photon {

/// The ranges and units of the quantities that several options share.
namespace quantity {
constexpr Range probability{0, 1, "from 0 to 1"};
constexpr Range length{0, HUGE_VAL, "0 mm or more", "mm"};
constexpr Range index{1e-3, 1e3, "from 0.001 to 1000"};
/// A wavelength below this range was given in metres, micrometres or electronvolts.
constexpr Range wavelength{10, 1e7, "in nm, from 10 to 1e7", "nm"};
constexpr Range delay{0, 1e12, "from 0 to 1e12 ns", "ns"};
constexpr Range time{-max_time, max_time, "within 1e15 ns of zero", "ns"};
constexpr Range degrees{0, 90, "from 0 to 90 degrees", "degrees"};
constexpr Range photon_count{0, max_photons, "from 0 to 1e15"};
/// These two stop where a float32 still has room to spare.
constexpr Range not_negative{0, 1e30, "finite and not negative"};
constexpr Range finite{-1e30, 1e30, "finite"};
}  // namespace quantity

/// The range checks of this module's own types. A table runs over wavelength unless its row has
/// another `axis`.
std::string range_fault(const Table& table, const Option& option);
std::string range_fault(const Distribution& distribution, const Option& option);
std::string range_fault(const Window& window, const Option& option);
std::string range_fault(const Shard& shard, const Option& option);

// clang-format off
void option_rows(Component& o, auto& row) {
  row(o.absorption_length, {.name = "absorption_length", .range = quantity::length,
      .noun = "a component's absorption_length", .is_required = true});
  row(o.reemit, {.name = "reemit", .range = quantity::probability});
  row(o.spectrum, {.name = "spectrum", .range = quantity::wavelength});
  row(o.delay, {.name = "delay", .range = quantity::delay});
}
constexpr std::string_view python_class(const Component*) { return "photon.Component"; }

void option_rows(Scintillation& o, auto& row) {
  row(o.light_yield, {.name = "light_yield", .range = quantity::not_negative, .is_required = true});
  row(o.birks, {.name = "birks", .range = quantity::not_negative});
  row(o.spectrum, {.name = "spectrum", .range = quantity::wavelength,
      .noun = "the scintillation's spectrum", .is_required = true});
  row(o.delay, {.name = "delay", .range = quantity::delay, .noun = "the scintillation's delay"});
}
constexpr std::string_view python_class(const Scintillation*) { return "photon.Scintillation"; }

void option_rows(Material& o, auto& row) {
  row(o.refractive_index, {.name = "refractive_index", .range = quantity::index,
      .is_required = true});
  row(o.group_index, {.name = "group_index", .range = quantity::index});
  row(o.absorption_length, {.name = "absorption_length", .range = quantity::length});
  row(o.scattering_length, {.name = "scattering_length", .range = quantity::length});
  row(o.components, {.name = "components"});
  row(o.scintillation, {.name = "scintillation"});
}
constexpr std::string_view python_class(const Material*) { return "photon.Material"; }

void option_rows(PlainSurface& o, auto& row) {
  row(o.detect, {.name = "detect", .range = quantity::probability});
  row(o.absorb, {.name = "absorb", .range = quantity::probability});
  row(o.diffuse, {.name = "diffuse", .range = quantity::probability});
  row(o.specular, {.name = "specular", .range = quantity::probability});
}
constexpr std::string_view python_class(const PlainSurface*) { return "photon.PlainSurface"; }

/// Scene files and Python also take the thickness as `thickness_mm`.
void option_rows(ThinFilm& o, auto& row) {
  row(o.refractive_index, {.name = "refractive_index", .range = quantity::index,
      .is_required = true});
  row(o.extinction, {.name = "extinction", .range = {{0, 1e3, "from 0 to 1000"}}});
  row(o.thickness_nm, {.name = "thickness_nm", .range = {{1e-2, 1e6, "from 0.01 to 1e6 nm"}}});
  row(o.detect, {.name = "detect", .range = quantity::probability});
  row(o.detect_per, {.name = "detect_per"});
  row(o.diffuse, {.name = "diffuse", .range = quantity::probability});
  row(o.opaque, {.name = "opaque"});
}
constexpr std::string_view python_class(const ThinFilm*) { return "photon.ThinFilm"; }

void option_rows(WavelengthShifter& o, auto& row) {
  row(o.absorb, {.name = "absorb", .range = quantity::probability});
  row(o.diffuse, {.name = "diffuse", .range = quantity::probability});
  row(o.specular, {.name = "specular", .range = quantity::probability});
  row(o.reemit, {.name = "reemit", .range = quantity::probability});
  row(o.spectrum, {.name = "spectrum", .range = quantity::wavelength});
  row(o.delay, {.name = "delay", .range = quantity::delay});
}
constexpr std::string_view python_class(const WavelengthShifter*) { return "photon.WavelengthShifter"; }

void option_rows(Dichroic::Row& o, auto& row) {
  row(o.degrees, {.name = "degrees", .range = quantity::degrees, .is_required = true});
  row(o.reflect, {.name = "reflect", .range = quantity::probability});
  row(o.transmit, {.name = "transmit", .range = quantity::probability});
}
constexpr std::string_view python_class(const Dichroic::Row*) { return "photon.DichroicRow"; }

void option_rows(Dichroic& o, auto& row) {
  row(o.rows, {.name = "rows", .is_required = true});
}
constexpr std::string_view python_class(const Dichroic*) { return "photon.Dichroic"; }

void option_rows(AngularSurface& o, auto& row) {
  using quantity::degrees, quantity::probability;
  row(o.transmit, {.name = "transmit", .range = probability, .axis = degrees});
  row(o.diffuse, {.name = "diffuse", .range = probability, .axis = degrees});
  row(o.specular, {.name = "specular", .range = probability, .axis = degrees});
}
constexpr std::string_view python_class(const AngularSurface*) { return "photon.AngularSurface"; }

void option_rows(Response& o, auto& row) {
  row(o.time_offset, {.name = "time_offset",
      .range = {{-1e12, 1e12, "within 1e12 ns of zero", "ns"}}});
  row(o.charge, {.name = "charge", .range = quantity::finite});
}
constexpr std::string_view python_class(const Response*) { return "photon.Response"; }

void option_rows(Solid& o, auto& row) {
  // Each front end has its own forms for o.mesh, o.inside, o.outside, o.surface, o.placements and
  // o.colors, and reads them itself.
  row(o.name, {.name = "name"});
  row(o.sensor, {.name = "sensor"});
  row(o.channel_type, {.name = "channel_type"});
  row(o.sheet, {.name = "sheet"});
}

void option_rows(PmtOptions& o, auto& row) {
  row(o.glass_thickness, {.name = "glass_thickness",
      .range = {{range::above_zero, range::largest, "above 0"}}});
  row(o.outside, {.name = "outside", .uses = OptionUse::keyword});
  row(o.glass, {.name = "glass", .is_required = true});
  row(o.vacuum, {.name = "vacuum"});
  row(o.photocathode, {.name = "photocathode", .is_required = true});
  row(o.back, {.name = "back", .is_required = true});
  row(o.segments, {.name = "segments"});
}

void option_rows(Isotropic& o, auto& row) {
  row(o.positions, {.name = "position", .uses = OptionUse::keyword, .is_required = true});
  // A scene file gives one of these two.
  row(o.positions, {.name = "position", .uses = OptionUse::scene_file});
  row(o.positions, {.name = "positions", .uses = OptionUse::scene_file});
  row(o.photons, {.name = "photons", .range = quantity::photon_count, .is_required = true});
  row(o.wavelength, {.name = "wavelength", .range = quantity::wavelength, .is_required = true});
  row(o.time, {.name = "time", .range = quantity::time});
  row(o.event, {.name = "event"});
}
constexpr std::string_view python_class(const Isotropic*) { return "photon.Isotropic"; }

void option_rows(Beam& o, auto& row) {
  row(o.position, {.name = "position", .is_required = true});
  row(o.direction, {.name = "direction", .is_required = true});
  row(o.polarization, {.name = "polarization"});
  row(o.radius, {.name = "radius", .range = {{0, 1e15, "finite and not negative"}}});
  row(o.photons, {.name = "photons", .range = quantity::photon_count, .is_required = true});
  row(o.wavelength, {.name = "wavelength", .range = quantity::wavelength, .is_required = true});
  row(o.time, {.name = "time", .range = quantity::time});
  row(o.event, {.name = "event"});
}
constexpr std::string_view python_class(const Beam*) { return "photon.Beam"; }

/// The values in the arrays of this source and the next are checked by a kernel, on their device.
void option_rows(GivenPhotons& o, auto& row) {
  constexpr int keyword = OptionUse::keyword;
  row(o.photons.position, {.name = "position", .uses = keyword, .is_required = true});
  row(o.photons.direction, {.name = "direction", .uses = keyword, .is_required = true});
  row(o.photons.wavelength, {.name = "wavelength", .uses = keyword, .is_required = true});
  row(o.photons.polarization, {.name = "polarization", .uses = keyword});
  row(o.photons.time, {.name = "time", .uses = keyword});
  row(o.photons.weight, {.name = "weight", .uses = keyword});
  row(o.photons.flags, {.name = "flags", .uses = keyword});
  row(o.photons.event, {.name = "event", .uses = keyword});
  row(o.photons.photon, {.name = "photon", .uses = keyword});
  row(o.photons.step, {.name = "step", .uses = keyword});
  row(o.copies, {.name = "copies"});
  // Whoever makes the arrays sets o.owner.
}
constexpr std::string_view python_class(const GivenPhotons*) { return "photon.GivenPhotons"; }

void option_rows(ParticleSteps& o, auto& row) {
  row(o.start, {.name = "start", .is_required = true});
  row(o.end, {.name = "end", .is_required = true});
  row(o.beta, {.name = "beta"});
  row(o.energy, {.name = "energy"});
  row(o.time, {.name = "time"});
  row(o.charge, {.name = "charge"});
  row(o.event, {.name = "event"});
  row(o.material, {.name = "material"});
  row(o.min_wavelength, {.name = "min_wavelength"});
  row(o.max_wavelength, {.name = "max_wavelength"});
  // Whoever makes the arrays sets o.owner.
}
constexpr std::string_view python_class(const ParticleSteps*) { return "photon.ParticleSteps"; }

/// The rows that a manifest would hold go into the fingerprint in a shard's record, in this order.
void option_rows(Options& o, auto& row) {
  constexpr double largest = range::largest;
  row(o.seed, {.name = "seed", .value = "S",
      .help = "In place of the scene's, which is {} by default",
      .uses = OptionUse::all & ~OptionUse::manifest});
  row(o.max_steps, {.name = "max_steps", .range = {{0, largest}}, .limits = {{-largest, 1e9}},
      .value = "N", .help = "In place of the scene's", .is_always_stored = true});
  row(o.weighted, {.name = "weighted", .is_always_stored = true});
  row(o.first_scatter, {.name = "first_scatter", .is_always_stored = true});
  row(o.velocity, {.name = "velocity", .is_always_stored = true});
  row(o.repeats, {.name = "repeats", .range = {{1, largest}}, .is_always_stored = true});
  row(o.readouts, {.name = "readouts", .range = {{1, largest}}, .limits = {{-largest, 1e6}},
      .is_always_stored = true});
  row(o.acceptance, {.name = "acceptance", .range = range::fraction, .is_always_stored = true});
  row(o.sparse, {.name = "sparse", .help = "Leave out the channels that were not hit",
      .uses = OptionUse::all & ~OptionUse::scene_file, .is_always_stored = true});
  row(o.track_count, {.name = "track_count", .range = {{0, largest}}, .value = "N",
      .help = "How many of each event's photons have tracks (default 100)",
      .uses = OptionUse::all & ~OptionUse::scene_file, .is_always_stored = true});
  row(o.shard, {.name = "shard", .value = "I/N",
      .help = "Only part I of N, counted from 0; a finished one is skipped",
      .uses = OptionUse::flag | OptionUse::keyword});
  // Only `propagate` takes these; in other runs the files decide which results are made.
  row(o.hits, {.name = "hits", .uses = 0});
  row(o.channels, {.name = "channels", .uses = 0});
  row(o.final_photons, {.name = "final_photons", .uses = 0});
}

void option_rows(OutputFiles& o, auto& row) {
  row(o.hits, {.name = "output", .flag = "-o,--output", .value = "FILE",
      .help = "The hits, as NPY or CSV; - for standard output"});
  row(o.channels, {.name = "channels", .value = "FILE",
      .help = "Each channel's time, charge and history in each event"});
  row(o.final_photons, {.name = "final_photons", .value = "FILE",
      .help = "Every photon, where it ended or stopped"});
  row(o.tracks, {.name = "tracks", .value = "FILE",
      .help = "Every step of each event's first photons"});
  row(o.inputs, {.name = "inputs", .uses = OptionUse::keyword});
  row(o.as_shard, {.name = "as_shard", .uses = 0});
  row(o.overwrite, {.name = "overwrite",
      .help = "Replace a finished shard, of this run or another"});
}

void option_rows(SceneJob& o, auto& row) {
  // The command itself sets o.scene, o.overrides and o.camera.
  constexpr int flag = OptionUse::flag;
  option_rows(o.files, row);
  option_rows(o.options, row);
  row(o.photons, {.name = "photons", .value = "N",
      .help = "In place of the counts of the isotropic sources and beams", .uses = flag});
  row(o.display, {.name = "display", .value = "PNG",
      .help = "Draw an event, and any tracks that --track-count asks for", .uses = flag});
  row(o.event, {.name = "event", .value = "ID", .help = "The event to draw (default: the first)",
      .uses = flag, .needs = "display"});
  row(o.color_by, {.name = "color_by", .value = "NAME", .help = "charge or time (default {})",
      .uses = flag, .needs = "display"});
  row(o.hybrid, {.name = "hybrid", .value = "PNG",
      .help = "Draw the detector by the light of a point", .uses = flag});
  row(o.hybrid_options.light, {.name = "light", .value = "X,Y,Z", .help = "Where that point is",
      .uses = flag, .needs = "hybrid"});
  row(o.hybrid_options.photons, {.name = "light_photons", .value = "N",
      .help = "Its photons of each colour (default 1e6)", .uses = flag, .needs = "hybrid"});
  row(o.asset_root, {.name = "asset_root", .value = "DIR", .help = asset_root_help, .uses = flag});
  row(o.time, {.name = "time", .range = range::finite, .value = "SECONDS",
      .help = "Pose the scene's animated models as they are then (default: at rest)", .uses = flag});
}

void option_rows(PdfOptions& o, auto& row) {
  constexpr Range positive{range::above_zero, range::largest, "above 0"};
  row(o.method, {.name = "method"});
  row(o.time_window, {.name = "time_window"});
  row(o.charge_window, {.name = "charge_window"});
  row(o.time_bins, {.name = "time_bins", .range = {{1, 1e6}}});
  row(o.charge_bins, {.name = "charge_bins", .range = {{1, 1e6}}});
  row(o.min_time_width, {.name = "min_time_width", .range = positive});
  row(o.min_charge_width, {.name = "min_charge_width", .range = positive});
  row(o.neighbors, {.name = "neighbors", .range = {{1, range::largest}}});
  row(o.bandwidth_scale, {.name = "bandwidth_scale", .range = positive});
  row(o.widen_tails, {.name = "widen_tails"});
}

/// The renderer checks the ranges of the last three.
void option_rows(DisplayOptions& o, auto& row) {
  // The data to draw, o.channel_values and o.tracks, are not options.
  row(o.scale, {.name = "scale"});
  row(o.track_width, {.name = "track_width",
      .range = {{range::above_zero, 1000, "above 0 and at most 1000"}}});
  row(o.background, {.name = "background"});
  row(o.samples, {.name = "samples"});
  row(o.layers, {.name = "layers"});
}

void option_rows(HybridOptions& o, auto& row) {
  row(o.light, {.name = "light",
      .range = {{-max_scene_coordinate, max_scene_coordinate, "finite"}}});
  row(o.photons, {.name = "photons", .range = {{1, UINT32_MAX}}});
  row(o.samples, {.name = "samples", .range = {{1, max_render_samples}}});
  row(o.wavelengths, {.name = "wavelengths", .range = quantity::wavelength});
  row(o.max_steps, {.name = "max_steps", .range = {{1, range::largest}}});
  row(o.seed, {.name = "seed"});
  row(o.exposure, {.name = "exposure", .range = {{range::above_zero, 1e30, "above 0"}}});
}
// clang-format on

void option_rows(Fates& o, auto& row) {
  row(o.detected, {.name = "detected"});
  row(o.surface_absorbed, {.name = "surface_absorbed"});
  row(o.bulk_absorbed, {.name = "bulk_absorbed"});
  row(o.escaped, {.name = "escaped"});
  row(o.step_limit, {.name = "step_limit"});
}
constexpr std::string_view python_class(const Fates*) { return "photon.Fates"; }

void option_rows(Summary& o, auto& row) {
  row(o.photons, {.name = "photons"});
  row(o.fates, {.name = "fates"});
  row(o.mean_detection_time, {.name = "mean_detection_time"});
  row(o.hits, {.name = "hits"});
  row(o.detected_weight, {.name = "detected_weight"});
  row(o.inconsistent, {.name = "inconsistent"});
}
constexpr std::string_view python_class(const Summary*) { return "photon.Summary"; }

}  // namespace photon
}  // namespace trilume

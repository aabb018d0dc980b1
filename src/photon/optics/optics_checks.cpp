#include "photon/optics/optics_checks.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace trilume::photon {
namespace {

/// What rounding may add to probabilities that are meant to sum to 1.
constexpr double rounding = 1e-6;

/// Keeps the first fault.
class Checks {
 public:
  explicit Checks(const Range& along = range::wavelength) : along_(along) {}

  void require(bool condition, const std::string& cause) {
    if (!condition && !fault) fault = cause;
  }

  void table(std::string_view name, const Table& table, const Range& values) {
    const std::optional<TableFault> found = find_fault(table, along_, values);
    if (!found) return;
    require(false, found->row < 0 || table.y.size() == 1
                       ? fmt::format("{} {}", name, found->cause)
                       : fmt::format("{}, in row {}, {}", name, found->row, found->cause));
  }

  void number(std::string_view name, double value, const Range& values) {
    table(name, value, values);
  }

  void distribution(std::string_view name, const Distribution& drawn, const Range& values) {
    if (!fault) fault = find_fault(name, drawn, values);
  }

  /// Of things that exclude each other.
  void shares(const std::vector<std::pair<std::string_view, const Table*>>& parts) {
    std::string names;
    for (const auto& [name, part] : parts) {
      table(name, *part, range::probability);
      if (!part->empty()) names += fmt::format("{}{}", names.empty() ? "" : " + ", name);
    }
    if (fault) return;
    for (const auto& [name, part] : parts) {
      for (const double x : part->x) {
        // Both sides of a step.
        for (const double at : {x, std::nextafter(x, -INFINITY)}) {
          double sum = 0;
          for (const auto& other : parts) sum += (*other.second)(at);
          if (sum <= 1 + rounding) continue;
          const bool varies = std::ranges::any_of(
              parts, [](const auto& other) { return other.second->y.size() > 1; });
          if (varies && part->y.size() == 1) continue;
          require(false,
                  fmt::format("{} is {:.7g}{}, but probabilities cannot add up to more than 1",
                              names, sum, varies ? fmt::format(" at {}", x) : ""));
        }
      }
    }
  }

  void reemission(const Table& reemit, const std::optional<Distribution>& spectrum,
                  const Distribution& delay) {
    table("reemit", reemit, range::probability);
    require(spectrum || std::ranges::count(reemit.y, 0) == std::ssize(reemit.y),
            "reemit needs a spectrum");
    require(!spectrum || !reemit.empty(), "spectrum needs reemit, the probability of re-emission");
    if (spectrum) distribution("spectrum", *spectrum, range::wavelength);
    distribution("delay", delay, range::delay);
  }

  std::optional<std::string> fault;

 private:
  const Range& along_;
};

std::optional<std::string> fault_of(const PlainSurface& plain) {
  Checks checks;
  checks.shares({{"detect", &plain.detect},
                 {"absorb", &plain.absorb},
                 {"diffuse", &plain.diffuse},
                 {"specular", &plain.specular}});
  return checks.fault;
}

std::optional<std::string> fault_of(const ThinFilm& film) {
  Checks checks;
  checks.require(!film.refractive_index.empty(), "refractive_index is missing");
  checks.table("refractive_index", film.refractive_index, range::index);
  checks.table("extinction", film.extinction, {0, 1e3, "from 0 to 1000"});
  checks.number("thickness_nm", film.thickness_nm, {1e-2, 1e6, "from 0.01 to 1e6 nm"});
  checks.table("detect", film.detect, range::probability);
  checks.table("diffuse", film.diffuse, range::probability);
  return checks.fault;
}

std::optional<std::string> fault_of(const WavelengthShifter& shifter) {
  Checks checks;
  checks.shares({{"absorb", &shifter.absorb},
                 {"diffuse", &shifter.diffuse},
                 {"specular", &shifter.specular}});
  checks.reemission(shifter.reemit, shifter.spectrum, shifter.delay);
  return checks.fault;
}

std::optional<std::string> fault_of(const Dichroic& dichroic) {
  Checks angles(range::degrees);
  angles.require(!dichroic.rows.empty(), "rows is empty");
  Table order;
  for (const auto& [degrees, reflect, transmit] : dichroic.rows) {
    angles.number("degrees", degrees, range::degrees);
    angles.require(order.empty() || degrees != order.x.back(),
                   fmt::format("rows has {} degrees twice", degrees));
    order.x.push_back(degrees);
    order.y.push_back(0);
    Checks row;
    row.shares({{"reflect", &reflect}, {"transmit", &transmit}});
    if (row.fault) return fmt::format("at {} degrees, {}", degrees, *row.fault);
  }
  angles.table("rows", order, range::probability);
  return angles.fault;
}

std::optional<std::string> fault_of(const AngularSurface& angular) {
  Checks checks(range::degrees);
  checks.shares({{"transmit", &angular.transmit},
                 {"diffuse", &angular.diffuse},
                 {"specular", &angular.specular}});
  return checks.fault;
}

/// Tables of a whole and its parts are seldom measured at the same points, so they get some slack.
std::optional<std::string> find_excess_absorption(const Material& material) {
  if (material.absorption_length.empty()) return std::nullopt;
  for (const double x : material.absorption_length.x) {
    double share = 0;
    for (const Component& part : material.components) {
      const double length = part.absorption_length(x);
      if (std::isfinite(length)) share += material.absorption_length(x) / length;
    }
    if (share > 1.01) {
      return fmt::format(
          "absorption_length is longer than its components allow: they absorb {:.4g} times as much "
          "as the whole; leave it out to have their sum",
          share);
    }
  }
  return std::nullopt;
}

double max_efficiency_of(const Surface& surface) {
  double most = INFINITY;
  if (const auto* film = std::get_if<ThinFilm>(&surface)) {
    for (const double detect : film->detect.y)
      most = detect > 0 ? std::min(most, 1 / detect) : most;
  } else if (const auto* plain = std::get_if<PlainSurface>(&surface)) {
    for (const Table* table : {&plain->detect, &plain->absorb}) {
      for (const double x : table->x) {
        if (plain->detect(x) > 0) most = std::min(most, 1 + plain->absorb(x) / plain->detect(x));
      }
    }
  }
  return most * (1 + rounding);
}

}  // namespace

std::optional<std::string> find_fault(std::string_view name, const Distribution& distribution,
                                      const Range& range) {
  for (const double end : {distribution.x().front(), distribution.x().back()}) {
    if (!range.holds(end)) {
      const bool is_fixed = distribution.x().front() == distribution.x().back();
      return fmt::format("{} {} {}, but must be {}{}", name, is_fixed ? "is" : "reaches", end,
                         range.words, is_fixed ? "" : "; a Gaussian can be cut off at either end");
    }
  }
  return std::nullopt;
}

std::optional<std::string> find_fault(const Material& material) {
  Checks checks;
  checks.require(!material.refractive_index.empty(), "refractive_index is missing");
  checks.table("refractive_index", material.refractive_index, range::index);
  checks.table("group_index", material.group_index, range::index);
  checks.table("absorption_length", material.absorption_length, range::length);
  checks.table("scattering_length", material.scattering_length, range::length);
  for (const Component& part : material.components) {
    checks.require(!part.absorption_length.empty(), "a component's absorption_length is missing");
    checks.table("a component's absorption_length", part.absorption_length, range::length);
    checks.reemission(part.reemit, part.spectrum, part.delay);
  }
  if (const auto& light = material.scintillation) {
    checks.number("light_yield", light->light_yield, range::not_negative);
    checks.number("birks", light->birks, range::not_negative);
    checks.distribution("the scintillation's spectrum", light->spectrum, range::wavelength);
    checks.distribution("the scintillation's delay", light->delay, range::delay);
  }
  return checks.fault ? checks.fault : find_excess_absorption(material);
}

std::optional<std::string> find_fault(const Surface& surface) {
  return std::visit([](const auto& model) { return fault_of(model); }, surface);
}

std::optional<std::string> find_fault(const Response& response) {
  Checks checks;
  checks.distribution("time_offset", response.time_offset, {-1e12, 1e12, "within 1e12 ns of zero"});
  checks.distribution("charge", response.charge, range::finite);
  return checks.fault;
}

double max_efficiency(const Assignment& used, const std::map<std::string, Surface>& surfaces) {
  double most = INFINITY;
  for (const std::string& name : used.names) {
    if (!name.empty()) most = std::min(most, max_efficiency_of(surfaces.at(name)));
  }
  return most;
}

}  // namespace trilume::photon

#include "photon/optics/checks.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace trilume::photon {
namespace {

/// What rounding may add to probabilities that are meant to sum to 1.
constexpr double rounding = 1e-6;

/// Checks the ranges of a surface's rows, and that its probabilities add up to at most 1. `reemit`
/// is left out of the sum, because it is a fraction of what is absorbed.
template <class Optics>
std::string find_probability_fault(const Optics& optics) {
  if (std::string fault = trilume::range_fault(optics); !fault.empty()) return fault;
  std::vector<const Table*> parts;
  std::string names;
  for_each_option(optics, OptionUse::all, [&]<class T>(const T& member, const Option& option) {
    if constexpr (std::is_same_v<T, Table>) {
      if (member.empty() || option.name == "reemit") return;
      parts.push_back(&member);
      names += fmt::format("{}{}", names.empty() ? "" : " + ", option.name);
    }
  });
  const auto is_variable = [](const Table* part) { return part->y.size() > 1; };
  const bool varies = std::ranges::any_of(parts, is_variable);
  for (const Table* part : parts) {
    if (varies && !is_variable(part)) continue;
    for (const double x : part->x) {
      // A table may have a step at a point, so both of its sides are checked.
      for (const double at : {x, std::nextafter(x, -INFINITY)}) {
        double sum = 0;
        for (const Table* other : parts) sum += (*other)(at);
        if (sum <= 1 + rounding) continue;
        return fmt::format("{} is {:.7g}{}, but probabilities cannot add up to more than 1", names,
                           sum, varies ? fmt::format(" at {}", x) : "");
      }
    }
  }
  return {};
}

std::string find_reemission_fault(const Table& reemit, bool has_spectrum) {
  if (!has_spectrum && std::ranges::count(reemit.y, 0) != std::ssize(reemit.y))
    return "reemit needs a spectrum";
  return has_spectrum && reemit.empty() ? "spectrum needs reemit, the probability of re-emission"
                                        : "";
}

std::string fault_of(const PlainSurface& plain) { return find_probability_fault(plain); }
std::string fault_of(const ThinFilm& film) { return trilume::range_fault(film); }
std::string fault_of(const AngularSurface& angular) { return find_probability_fault(angular); }

std::string fault_of(const WavelengthShifter& shifter) {
  const std::string fault = find_probability_fault(shifter);
  return fault.empty() ? find_reemission_fault(shifter.reemit, shifter.spectrum.has_value())
                       : fault;
}

std::string fault_of(const Dichroic& dichroic) {
  if (dichroic.rows.empty()) return "rows is empty";
  Table order;
  for (const Dichroic::Row& row : dichroic.rows) {
    if (std::string fault = find_fault(row); !fault.empty()) return fault;
    if (!order.empty() && row.degrees == order.x.back())
      return fmt::format("rows has {} degrees twice", row.degrees);
    order.x.push_back(row.degrees);
    order.y.push_back(0);
  }
  return range_fault(order, {.name = "rows", .axis = quantity::degrees});
}

/// Tables of a whole and its parts are seldom measured at the same points, so they get some slack.
std::string find_excess_absorption(const Material& material) {
  if (material.absorption_length.empty()) return {};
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
  return {};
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

std::string TableFault::describe(std::string_view name) const {
  return row < 0 ? fmt::format("{} {}", name, cause)
                 : fmt::format("{}, in row {}, {}", name, row, cause);
}

std::optional<TableFault> find_fault(const Table& table, const Range& along, const Range& values) {
  const auto& [x, y] = table;
  if (x.size() != y.size())
    return TableFault{-1, fmt::format("has {} points but {} values", x.size(), y.size())};
  for (Index row = 0; row < std::ssize(y); ++row) {
    if (!values.contains(y[row]))
      return TableFault{row, fmt::format("is {}, but must be {}", y[row], values.wanted)};
    if (y.size() > 1 && !along.contains(x[row]))
      return TableFault{row,
                        fmt::format("has a point at {}, which must be {}", x[row], along.wanted)};
    if (row > 0 && x[row] < x[row - 1])
      return TableFault{row, fmt::format("is not sorted: {} follows {}", x[row], x[row - 1])};
  }
  // No optical table stays within a quarter turn's worth of radians.
  if (along.unit == "degrees" && y.size() > 1 && x.back() < 1.6) {
    return TableFault{std::ssize(y) - 1,
                      fmt::format("ends at {}, which looks like radians; give degrees", x.back())};
  }
  return std::nullopt;
}

std::optional<TableFault> find_cdf_fault(const Table& table, const Range& along) {
  if (auto fault = find_fault(table, along, quantity::not_negative)) return fault;
  const std::vector<double>& y = table.y;
  if (y.size() < 2) return TableFault{-1, "needs at least two points"};
  if (y[0] != 0) return TableFault{0, fmt::format("starts at {}, but a CDF starts at 0", y[0])};
  for (Index row = 1; row < std::ssize(y); ++row) {
    if (y[row] < y[row - 1])
      return TableFault{row, fmt::format("falls from {} to {}, as no CDF can", y[row - 1], y[row])};
  }
  if (y.back() == 0) return TableFault{-1, "is zero throughout"};
  return std::nullopt;
}

std::string range_fault(const Table& table, const Option& option) {
  const std::string_view name = option.noun.empty() ? option.name : option.noun;
  if (option.is_required && table.empty()) return fmt::format("{} is missing", name);
  std::optional<TableFault> fault = find_fault(table, option.axis.value_or(quantity::wavelength),
                                               option.range.value_or(quantity::finite));
  if (fault && table.y.size() == 1) fault->row = -1;
  return fault ? fault->describe(name) : "";
}

std::string range_fault(const Distribution& distribution, const Option& option) {
  const Range range = option.range.value_or(quantity::finite);
  const bool is_fixed = distribution.x().front() == distribution.x().back();
  for (const double end : {distribution.x().front(), distribution.x().back()}) {
    if (range.contains(end)) continue;
    return fmt::format("{} {} {}, but must be {}{}",
                       option.noun.empty() ? option.name : option.noun, is_fixed ? "is" : "reaches",
                       end, range.wanted,
                       is_fixed ? "" : "; a Gaussian can be cut off at either end");
  }
  return {};
}

std::string find_fault(const Component& component) {
  const std::string fault = trilume::range_fault(component);
  return fault.empty() ? find_reemission_fault(component.reemit, component.spectrum.has_value())
                       : fault;
}

std::string find_fault(const Material& material) {
  std::string fault = trilume::range_fault(material);
  for (const Component& component : material.components) {
    if (fault.empty()) fault = find_fault(component);
  }
  if (fault.empty() && material.scintillation)
    fault = trilume::range_fault(*material.scintillation);
  return fault.empty() ? find_excess_absorption(material) : fault;
}

std::string find_fault(const Dichroic::Row& row) {
  const std::string fault = find_probability_fault(row);
  return fault.empty() ? fault : fmt::format("at {} degrees, {}", row.degrees, fault);
}

std::string find_fault(const Surface& surface) {
  return std::visit([](const auto& model) { return fault_of(model); }, surface);
}

double max_efficiency(const Assignment& used, const std::map<std::string, Surface>& surfaces) {
  double most = INFINITY;
  for (const std::string& name : used.names) {
    if (!name.empty()) most = std::min(most, max_efficiency_of(surfaces.at(name)));
  }
  return most;
}

}  // namespace trilume::photon

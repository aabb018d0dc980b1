#pragma once

// Finds what is wrong with a part of a world, apart from the parts that it holds. Each fault starts
// with the name of its field, so that a scene file can give it a line, and is empty for a sound
// part.

#include <string>

#include "trilume/softbody/options.h"

namespace trilume::softbody {

/// Most parts have rules beyond their table's ranges, and so have an overload below.
template <HasOptionTable Part>
std::string find_fault(const Part& part) {
  return range_fault(part);
}

std::string find_fault(const Material& material);
std::string find_fault(const Pin& pin);
std::string find_fault(const Force& force);
std::string find_fault(const Cut& cut);
std::string find_fault(const Body& body);
std::string find_fault(const Obstacle& obstacle);
std::string find_fault(const Heater& heater);
std::string find_fault(const World& world);

/// Throws ArgumentError, as "PLACE: FAULT", if the part has a fault.
template <class Part>
void require_sound(const Part& part, const std::string& place) {
  if (const std::string fault = find_fault(part); !fault.empty())
    throw ArgumentError(place + ": " + fault);
}

/// Returns the body's name in quotes, or "body N".
std::string describe_body(const World& world, int body);

/// Throws ArgumentError for the first fault anywhere in the world.
void require_valid(const World& world);

/// Rounds a value that a message suggests to two significant digits.
double two_digits(double value);

/// A fault that shows only once a body is filled with points. `what()` names the body too.
class BodyError : public ArgumentError {
 public:
  /// `field` is "mesh", "spacing", "pins" or "forces", and `item` counts within the last two.
  BodyError(const World& world, int body_index, std::string field_name, int item_index,
            const std::string& cause);

  int body;
  std::string field;
  int item;
};

}  // namespace trilume::softbody

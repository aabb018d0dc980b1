#pragma once

// What is wrong with a part of a world, apart from the parts that it holds. Each cause starts with
// the name of the field at fault, so that a scene file can give it a line.

#include <optional>
#include <string>

#include "trilume/core/error.h"
#include "trilume/softbody/world.h"

namespace trilume::softbody {

using Fault = std::optional<std::string>;

Fault find_fault(const Material& material);
Fault find_fault(const Pin& pin);
Fault find_fault(const Force& force);
Fault find_fault(const Cut& cut);
Fault find_fault(const Body& body);
Fault find_fault(const Ground& ground);
Fault find_fault(const Obstacle& obstacle);
Fault find_fault(const Heater& heater);
Fault find_fault(const World& world);

/// Its name in quotes, or "body N".
std::string describe_body(const World& world, int body);

/// Throws ArgumentError for the first fault anywhere in the world.
void require_valid(const World& world);

/// Rounded to two digits, for a value that a message suggests.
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

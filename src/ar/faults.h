#pragma once

// What is wrong with a value, as words for a message; empty if nothing is.

#include <string>

#include "trilume/ar/calibration.h"

namespace trilume::ar {

std::string focal_fault(double focal);
std::string calibration_fault(const Calibration& calibration);

}  // namespace trilume::ar

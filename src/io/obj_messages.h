#pragma once

#include <string>

#include "io/input_file.h"
#include "io/obj_window.h"

namespace trilume {

/// A problem, placed in the whole file.
struct ObjFault {
  ObjProblem problem;
  Index offset;
  /// Counts from 1.
  Index line;
};

/// The cause, quoting the file. `totals` are the whole file's, which an index error gives.
std::string describe(const ObjFault& fault, const InputFile& file, const ObjTotals& totals);

}  // namespace trilume

#pragma once

#include <string>

#include "io/fault_log.h"
#include "io/input_file.h"
#include "io/obj_window.h"

namespace trilume {

using ObjFault = Fault<ObjProblem>;

/// The cause, quoting the file. `totals` are the whole file's, which an index error gives.
std::string describe(const ObjFault& fault, const InputFile& file, const ObjTotals& totals);

}  // namespace trilume

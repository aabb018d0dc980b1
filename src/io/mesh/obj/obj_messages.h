#pragma once

#include <string>

#include "io/file/input_file.h"
#include "io/mesh/obj/obj_window.h"
#include "io/text/fault_log.h"

namespace trilume {

using ObjFault = Fault<ObjProblem>;

/// The cause, quoting the file. `totals` are the whole file's, which an index error gives.
std::string describe(const ObjFault& fault, const InputFile& file, const ObjTotals& totals);

}  // namespace trilume

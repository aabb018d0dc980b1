#pragma once

#include "io/mesh/obj/obj_line.h"
#include "io/text/line_kernel.h"

namespace trilume {

template <ObjParser Kind>
struct ObjLines {
  using Counts = ObjCounts;
  const char* window;
  ObjOutput output;

  TRILUME_INLINE void count(const char* line, Counts& counts) const {
    count_obj_line(window, line, counts);
  }
  TRILUME_INLINE void parse(const char* line, Counts& next) const {
    ObjLineParser<Kind>(window, line, output, next).parse();
  }
};
TRILUME_LINE_KERNEL(ObjLines<ObjParser::plain>);
TRILUME_LINE_KERNEL(ObjLines<ObjParser::watching>);
TRILUME_LINE_KERNEL(ObjLines<ObjParser::wide>);

/// Resets the findings in a kernel, because a copy from the host would have to queue behind the
/// text that is being uploaded.
struct ClearFindings {
  Span<ObjFindings> findings;

  TRILUME_HD void operator()(Index i) const { findings[i] = {}; }
};
TRILUME_KERNEL(ClearFindings);

}  // namespace trilume

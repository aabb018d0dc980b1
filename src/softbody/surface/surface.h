#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

/// Returns the kind of surface that the body asks for.
std::shared_ptr<const Mesh> make_surface(Context& context, State& state, BodyState& body);

/// Makes the present shape of a body's own mesh its shape at rest. It is called before
/// `bond_again`.
void reset_skin(Context& context, State& state, BodyState& body);

}  // namespace trilume::softbody

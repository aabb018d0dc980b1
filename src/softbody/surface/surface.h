#pragma once

#include "softbody/state.h"

namespace trilume::softbody {

/// Of the kind that the body asks for.
std::shared_ptr<const Mesh> make_surface(Context& context, State& state, BodyState& body);

/// For a body that keeps its mesh, before `bond_again`.
void settle_skin(Context& context, State& state, BodyState& body);

}  // namespace trilume::softbody

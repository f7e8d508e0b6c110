// From the options of `view` to all of a session but its show.
#pragma once

#include "cli/view/options.hpp"
#include "viewer/session.hpp"

namespace warpdice::cli {

viewer::Session session_of(const ViewOptions& options);

}  // namespace warpdice::cli

#pragma once

#include <string>
#include <vector>

#include "analysis/history.hpp"
#include "analysis/marks.hpp"

namespace occ {

// The marks that make a new baseline of what got worse at `label`: a commit or the start of a run,
// the beginning of either, or a longer form of the hash. That is an open step, or an alarm of
// `nightly` too young to be a step. Throws if nothing did, or if the label fits more than one.
std::vector<MarkChange> accept(const History& history, const std::string& label);

}  // namespace occ

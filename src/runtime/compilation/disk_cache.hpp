// Compiled kernels, kept between runs. Nothing here throws: a cache that cannot be used only costs time.
//
// The folder is WARPDICE_CACHE, or else warpdice in the user's cache folder. An empty WARPDICE_CACHE turns it off.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpdice::runtime {

/// `recipe` is all that the result depends on. None if it was never stored, or the file is damaged.
std::optional<std::string> load_cached(std::string_view recipe);

void store_cached(std::string_view recipe, std::string_view result);

}  // namespace warpdice::runtime

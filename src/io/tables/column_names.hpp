// What the names in a table mean, however they are spelt.
#pragma once

#include <string>
#include <string_view>

namespace warpdice::io {

/// Returns the name in lower case, and without spaces, underscores or hyphens. "System ID" becomes "systemid".
std::string folded(std::string_view name);

/// Whether a name is one of several that bars separate, as in "lower|begin", once both are folded.
bool is_one_of(std::string_view name, std::string_view names);

/// Whether a column's name says that it holds remarks for people.
bool names_notes(std::string_view name);

/// Whether a column's name suggests that it numbers the rows.
bool names_index(std::string_view name);

/// Whether a row's name suggests that a spreadsheet computed it from the rows above, as "Grand Total" does.
bool names_total(std::string_view name);

}  // namespace warpdice::io

#pragma once

// Names for new files, which no other thread or process will choose.

#include <string>
#include <string_view>

namespace pq {

/// For a finished file in a folder. The names sort by the time when they were made.
std::string new_part_name();

/// For work in progress. Readers pass over it, whether they go by the dot or by the extension.
std::string new_hidden_name();
bool is_our_hidden_name(std::string_view name);

}  // namespace pq

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pq::ext {

/// Advice to add to an error from `USING parquet(arguments)`, or nothing.
///
/// Other systems take `filename=true` and column definitions here. To this module they are paths,
/// and stay so, since files may have such names.
std::string hint_about(std::span<const std::string_view> arguments);

}  // namespace pq::ext

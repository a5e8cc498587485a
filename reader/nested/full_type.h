#pragma once

#include <string>

#include "reader/types/schema.h"

namespace pq {

/// A field's type with all that it holds, as in `LIST<STRUCT<"x": DOUBLE, "on": INT32 DATE>>`.
std::string full_type(const Field& field);

}  // namespace pq

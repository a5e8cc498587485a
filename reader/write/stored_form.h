#pragma once

// Which Parquet types stand for a declared type, and how SQL values are stored in them.

#include <optional>
#include <string>
#include <vector>

#include "reader/types/declared_type.h"
#include "reader/types/leaf_type.h"

namespace pq {

/// The types to try, best first. Times have two: microseconds, then nanoseconds.
std::vector<LeafType> leaf_types_for(const DeclaredType& type);

/// The type of another writer's column as we would write it, if it is a number or a time that
/// `to_stored_form` takes.
std::optional<LeafType> as_precedent(LeafType type);

/// `value`, which is not NULL, in the stored form of `type`. Empty if that would lose something.
/// The bytes of the result are those of `value`, or lie in `scratch`.
std::optional<Value> to_stored_form(const Value& value, const LeafType& type, std::string& scratch);

}  // namespace pq

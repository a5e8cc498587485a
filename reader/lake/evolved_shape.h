#pragma once

#include "reader/lake/lake_log.h"
#include "reader/nested/shape.h"
#include "reader/types/mapping_options.h"

namespace pq {

/// The shape in which a file's nested field is `wanted`: with the names, the order and the types
/// of the table's schema, without fields that were dropped, and with those that were added.
/// `data` gives partition values, and may be null. Throws if the two cannot be the same field.
Shape evolved_shape(const Field& stored, const LakeField& wanted, const DataFile* data,
                    const MappingOptions& options);

[[noreturn]] void does_not_match(const Field& stored, const LakeField& wanted);

}  // namespace pq

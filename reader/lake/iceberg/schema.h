#pragma once

#include "reader/lake/document/datum.h"
#include "reader/lake/lake_schema.h"

namespace pq::iceberg {

/// `name_mapping`, which may be null, gives the names by which files without ids know the fields.
LakeField parse_schema(Datum schema, Datum name_mapping);

/// The way to a field through structs alone; empty if there is none.
FieldPath find_field(const LakeField& root, int32_t id);

}  // namespace pq::iceberg

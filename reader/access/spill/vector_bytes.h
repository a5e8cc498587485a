// Vectors as bytes, for spill files.
#pragma once

#include "reader/base/byte_cursor.h"
#include "reader/base/vector.h"

namespace pq {

/// Appends a flat vector that borrows nothing.
void write_vector(const Vector& values, Buffer<char>& out);
/// Replaces `values` with the next vector that this process wrote.
void read_vector(ByteCursor& in, Vector& values);

}  // namespace pq

#include "reader/io/file.h"

#include "reader/base/error.h"

namespace pq {

void File::read(uint64_t offset, uint64_t length, Buffer<char>& out) const {
  if (offset > size() || length > size() - offset) {
    corrupt("it refers to ", length, " bytes at offset ", offset, ", but has only ", size());
  }
  out.clear();
  out.resize(length);
  read_exactly(offset, length, out.data());
}

}  // namespace pq

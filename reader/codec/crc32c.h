#pragma once

#include <cstdint>
#include <string_view>

#include "reader/base/cpu.h"

namespace pq {

/// The Castagnoli CRC, which HFile uses and none of the codec libraries offers.
uint32_t crc32c(std::string_view bytes);

uint32_t crc32c_portable(std::string_view bytes);

}  // namespace pq

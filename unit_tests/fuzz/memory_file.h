#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "reader/base/error.h"
#include "reader/io/file_system.h"

namespace pq::fuzz {

class MemoryFile final : public File {
 public:
  explicit MemoryFile(std::string_view bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }
  void verify_unchanged() const override {}
  FileEntry entry() const { return {"input", "input", size(), "", nullptr}; }

 private:
  void read_exactly(uint64_t offset, size_t length, char* out) const override {
    bytes_.copy(out, length, offset);
  }

  std::string_view bytes_;
};

}  // namespace pq::fuzz

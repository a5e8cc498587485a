#pragma once

// Reading a folder while other programs write to it.

#include <functional>
#include <memory>

#include "reader/column/parquet_file.h"

namespace pq {

/// Calls `read`, and again with the file's new version if that failed because the file changed.
/// False if the file is gone, or keeps changing. Any other error is thrown.
bool read_changing_file(FileEntry entry, const std::function<void(const FileEntry&)>& read);

/// The file with its footer read, or null if it has none yet.
std::shared_ptr<const ParquetFile> open_if_complete(const FileEntry& entry);

}  // namespace pq

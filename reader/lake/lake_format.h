#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "reader/io/file_system.h"

namespace pq {

/// A folder that carries the metadata of several is read as the first of them.
enum class LakeFormat : uint8_t { delta, hudi, iceberg };

/// As in `Delta Lake`.
std::string_view name_of(LakeFormat format);

/// The format of the table whose own folder is at `folder`, if there is one.
std::optional<LakeFormat> find_lake_format(const FileSystem& system, const std::string& folder);

/// The same, for a folder whose `entries` are at hand. It mostly asks `system` nothing.
std::optional<LakeFormat> find_lake_format(const FileSystem& system, const std::string& folder,
                                           std::span<const FolderEntry> entries);

/// Whether a folder with this name may hold a table's log.
bool is_log_folder_name(std::string_view name);

/// The format of the table two levels above a file, if the file shows that there is one.
std::optional<LakeFormat> lake_format_of_file(std::string_view path);

/// Whether a file's name is that of an Iceberg table's metadata.
bool is_iceberg_metadata_name(std::string_view name);

}  // namespace pq

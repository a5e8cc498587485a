#include "reader/lake/lake_format.h"

#include <algorithm>
#include <array>

#include "reader/io/path.h"

namespace pq {
namespace {

struct Marker {
  LakeFormat format;
  std::string_view name;
  std::string_view folder;
};

// In the order of `LakeFormat`.
constexpr std::array<Marker, 3> markers = {{
    {LakeFormat::delta, "Delta Lake", "_delta_log"},
    {LakeFormat::hudi, "Hudi", ".hoodie"},
    {LakeFormat::iceberg, "Iceberg", "metadata"},
}};

bool has_marker(const FileSystem& system, const std::string& folder, const Marker& marker) {
  const std::string location = join_path(folder, marker.folder);
  if (system.inspect(location).type != PathType::folder) return false;
  if (marker.format != LakeFormat::iceberg) return true;
  return std::ranges::any_of(system.list(location), is_iceberg_metadata_name, &FolderEntry::name);
}

}  // namespace

std::string_view name_of(LakeFormat format) { return markers[static_cast<size_t>(format)].name; }

std::optional<LakeFormat> find_lake_format(const FileSystem& system, const std::string& folder) {
  std::vector<Hint> hints;
  hints.reserve(markers.size());
  for (const Marker& marker : markers)
    hints.push_back(system.will_inspect(join_path(folder, marker.folder)));
  for (const Marker& marker : markers) {
    if (has_marker(system, folder, marker)) return marker.format;
  }
  return std::nullopt;
}

std::optional<LakeFormat> find_lake_format(const FileSystem& system, const std::string& folder,
                                           std::span<const FolderEntry> entries) {
  for (const Marker& marker : markers) {
    if (std::ranges::find(entries, marker.folder, &FolderEntry::name) != entries.end() &&
        has_marker(system, folder, marker)) {
      return marker.format;
    }
  }
  return std::nullopt;
}

bool is_log_folder_name(std::string_view name) {
  return std::ranges::find(markers, name, &Marker::folder) != markers.end();
}

std::optional<LakeFormat> lake_format_of_file(std::string_view path) {
  const std::string folder = without_final_separator(last_name_of(parent_of(path)));
  const auto marker = std::ranges::find(markers, folder, &Marker::folder);
  if (marker == markers.end() ||
      (marker->format == LakeFormat::iceberg && !is_iceberg_metadata_name(last_name_of(path)))) {
    return std::nullopt;
  }
  return marker->format;
}

bool is_iceberg_metadata_name(std::string_view name) {
  return !name.starts_with('.') &&
         (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz"));
}

}  // namespace pq

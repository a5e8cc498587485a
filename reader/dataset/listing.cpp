#include "reader/dataset/listing.h"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "reader/base/text.h"
#include "reader/dataset/glob.h"

namespace pq {
namespace {

bool has_parquet_extension(std::string_view name) {
  const size_t dot = name.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : name.substr(dot + 1);
  return equal_ignoring_case(extension, "parquet") || equal_ignoring_case(extension, "parq") ||
         equal_ignoring_case(extension, "pq");
}

bool starts_with_magic(const FileEntry& entry) {
  if (entry.stamp.size < 4) return false;
  Buffer<char> head;
  located([&] { return quote(entry.path); }, [&] { open_file(entry)->read(0, 4, head); });
  return view(head) == "PAR1";
}

// Walks one folder or glob. A folder's state is the set of pattern levels that its entries may
// match; the level past the last matches everything, which makes a folder a glob with no levels.
class Walker {
 public:
  Walker(const ResolvedPath& root, const Confinement& confinement, const KnownFileTest& is_known,
         const Interrupt& interrupt)
      : root_(root), confinement_(confinement), is_known_(is_known), interrupt_(interrupt) {}

  std::vector<ListedFile> run() {
    Folder top = {"", root_.base.stamp, {}};
    enter(0, top.levels);
    pending_.push_back(std::move(top));
    while (!pending_.empty()) {
      const Folder folder = std::move(pending_.front());
      pending_.pop_front();
      // Links may loop, or lead to a folder that was listed under its own name.
      if (visited_.insert({folder.stamp.device, folder.stamp.inode}).second) list(folder);
    }
    return std::move(files_);
  }

 private:
  using Levels = std::set<size_t>;

  struct Folder {
    std::string relative;
    FileStamp stamp;
    Levels levels;
  };

  size_t matched() const { return root_.pattern.size(); }

  void enter(size_t level, Levels& levels) const {
    levels.insert(level);
    while (level < matched() && root_.pattern[level] == "**") levels.insert(++level);
  }

  Levels levels_below(const Folder& folder, const std::string& name) const {
    const bool is_hidden =
        name[0] == '.' || (name[0] == '_' && name.find('=') == std::string::npos);
    Levels next;
    for (const size_t level : folder.levels) {
      if (level == matched() || root_.pattern[level] == "**") {
        if (!is_hidden) enter(level, next);
      } else if (root_.pattern[level] == name ||
                 (!is_hidden && glob_matches(root_.pattern[level], name))) {
        enter(level + 1, next);
      }
    }
    return next;
  }

  void list(const Folder& folder) {
    const std::string location = join_path(root_.base.location, folder.relative);
    std::vector<std::string> names = list_folder(location);
    std::sort(names.begin(), names.end());
    for (const std::string& name : names) {
      if (++entries_seen_ % 256 == 0) interrupt_.check();
      Levels levels = levels_below(folder, name);
      if (!levels.empty()) visit(folder, name, std::move(levels));
    }
  }

  void visit(const Folder& folder, const std::string& name, Levels levels) {
    std::string relative = join_path(folder.relative, name);
    FileEntry entry = {
        join_path(root_.base.path, relative), join_path(root_.base.location, relative), {}};
    const PathInfo info = inspect_path(entry.location);
    entry.stamp = info.stamp;
    if (info.type == PathType::folder) {
      if (info.is_link) confinement_.check(entry.location, entry.path);
      // Linked folders wait, so that a folder is listed under its own name if it has one here.
      pending_.insert(info.is_link ? pending_.end() : pending_.begin(),
                      {std::move(relative), info.stamp, std::move(levels)});
      return;
    }
    if (!levels.contains(matched()) || name[0] == '_' || name[0] == '.') return;
    const bool is_named_parquet = has_parquet_extension(name);
    if (info.type == PathType::file) {
      if (info.is_link) confinement_.check(entry.location, entry.path);
      if (info.stamp.size != 0 &&
          (is_named_parquet || is_known_(entry) || starts_with_magic(entry))) {
        files_.push_back({std::move(entry), folder.relative});
      }
    } else if (is_named_parquet && info.type == PathType::special) {
      fail(ErrorKind::io, quote(entry.path),
           ": not a regular file; pipes and devices cannot be read");
    } else if (is_named_parquet && info.type == PathType::broken_link) {
      fail(ErrorKind::io, quote(entry.path), ": no such file; the link leads nowhere");
    }
  }

  const ResolvedPath& root_;
  const Confinement& confinement_;
  const KnownFileTest& is_known_;
  const Interrupt& interrupt_;
  std::deque<Folder> pending_;
  std::set<std::pair<uint64_t, uint64_t>> visited_;
  std::vector<ListedFile> files_;
  size_t entries_seen_ = 0;
};

std::vector<ListedFile> list_path(PathResolver& path, const Confinement& confinement,
                                  const KnownFileTest& is_known, const Interrupt& interrupt) {
  for (const ResolvedPath& resolved : path.resolve(confinement)) {
    std::vector<ListedFile> files = resolved.type == PathType::file
                                        ? std::vector<ListedFile>{{resolved.base, ""}}
                                        : Walker(resolved, confinement, is_known, interrupt).run();
    if (files.empty()) continue;
    path.settle(resolved);
    return files;
  }
  fail(ErrorKind::io, quote(path.path()), ": no files match");
}

// The same for every spelling of a file's folder. Two links to one file are two files.
std::string identity(const FileEntry& entry) {
  const size_t slash = entry.location.rfind('/');
  const FileStamp folder = inspect_path(entry.location.substr(0, slash + 1) + ".").stamp;
  return concat(folder.device, ":", folder.inode, entry.location.substr(slash));
}

}  // namespace

std::vector<ListedFile> list_files(std::vector<PathResolver>& paths, const Confinement& confinement,
                                   const KnownFileTest& is_known, const Interrupt& interrupt) {
  std::vector<ListedFile> files;
  std::unordered_set<std::string> seen;
  for (PathResolver& path : paths) {
    for (ListedFile& file : list_path(path, confinement, is_known, interrupt)) {
      if (paths.size() == 1 || seen.insert(identity(file.entry)).second)
        files.push_back(std::move(file));
    }
  }
  std::sort(files.begin(), files.end(),
            [](const ListedFile& a, const ListedFile& b) { return a.entry.path < b.entry.path; });
  return files;
}

}  // namespace pq

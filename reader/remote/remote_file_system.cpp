#include "reader/remote/remote_file_system.h"

#include "reader/remote/remote_file.h"

namespace pq {

Hint RemoteFileSystem::will_inspect(const std::string& location) const {
  const std::lock_guard lock(mutex_);
  std::erase_if(announced_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Inspection> inspection = announced_[location].lock();
  if (!inspection)
    announced_[location] = inspection = start_inspection(location, Url::parse(location));
  return inspection;
}

PathInfo RemoteFileSystem::inspect(const std::string& location) const {
  const Url url = Url::parse(location);
  std::shared_ptr<Inspection> inspection;
  {
    const std::lock_guard lock(mutex_);
    if (const auto announced = announced_.extract(location)) inspection = announced.mapped().lock();
  }
  return located(
      [&] { return quote(without_secrets(location)); },
      [&] { return (inspection ? inspection : start_inspection(location, url))->finish(); });
}

Downloads& RemoteFileSystem::downloads() const { return resources_.downloads->get(); }

Requester RemoteFileSystem::requester(Requester::RouteMaker make_route) const {
  return {.network = resources_.network,
          .requests = resources_.requests,
          .make_route = std::move(make_route)};
}

std::shared_ptr<const File> RemoteFileSystem::open_with(const FileEntry& entry,
                                                        Requester requester) const {
  return std::make_shared<RemoteFile>(entry, std::move(requester), resources_.downloads);
}

}  // namespace pq

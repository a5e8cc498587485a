#include "reader/remote/s3_file_system.h"

#include "reader/io/path.h"
#include "reader/remote/object_probe.h"

namespace pq {

// Asks whether a location is an object or a folder: both at once, unless its name tells.
class S3FileSystem::ObjectOrFolder final : public Inspection {
 public:
  ObjectOrFolder(const S3FileSystem& system, const std::string& location, Url url)
      : system_(system),
        url_(std::move(url)),
        settings_(system.settings_for(url_)),
        folder_(system.listing_of(url_, settings_)) {
    if (!url_.path.ends_with('/')) {
      probe_.emplace(location, system.requester_of(url_, settings_), system.downloads());
    }
    const bool has_extension = last_name_of(url_.path).find('.', 1) != std::string_view::npos;
    if (!probe_ || !has_extension) ask_for_first_key();
  }

  PathInfo finish() override {
    if (probe_) {
      if (const std::optional<KnownObject> object = probe_->finish()) {
        // Some tools mark a folder with an empty object of its name.
        return object->size == 0 && lists_keys() ? folder_.folder_info() : object->info();
      }
    }
    if (!first_key_) ask_for_first_key();
    const bool may_list = !wait(first_key_).is_denied();
    if (may_list || !probe_) {
      if (has_keys(S3Listing::page_of(*first_key_)) || url_.path == "/")
        return folder_.folder_info();
    }
    // S3 may deny a key that is missing, rather than say so. Only a listing tells the two apart.
    if (probe_ && probe_->refusal().reply().is_denied() && !(may_list && is_unlisted())) {
      probe_->refusal().route().refuse(probe_->refusal().reply());
    }
    return {};
  }

 private:
  void ask_for_first_key() { first_key_ = folder_.start_page({.max_keys = "1"}); }

  static bool has_keys(const S3ListPage& page) {
    return !page.objects.empty() || !page.next_token.empty();
  }

  bool lists_keys() {
    if (!first_key_) ask_for_first_key();
    return wait(first_key_).is_success() && has_keys(S3Listing::page_of(*first_key_));
  }

  const HttpReply& wait(const std::shared_ptr<Exchange>& exchange) const {
    return system_.network().client.get().wait(exchange);
  }

  bool is_unlisted() const {
    Url parent = url_;
    parent.path = parent_of(url_.path);
    const std::shared_ptr<Exchange> exchange =
        system_.listing_of(parent, settings_)
            .start_page({.name_start = std::string(last_name_of(url_.path)), .max_keys = "1"});
    if (!wait(exchange).is_success()) return false;
    const S3ListPage page = S3Listing::page_of(*exchange);
    return page.objects.empty() || page.objects[0].key != url_.path.substr(1);
  }

  const S3FileSystem& system_;
  Url url_;
  S3Settings settings_;
  S3Listing folder_;
  std::optional<ObjectProbe> probe_;
  std::shared_ptr<Exchange> first_key_;
};

std::shared_ptr<RemoteFileSystem::Inspection> S3FileSystem::start_inspection(
    const std::string& location, const Url& url) const {
  return std::make_shared<ObjectOrFolder>(*this, location, url);
}

// They are found afresh for each use, so that a table takes up a renewed key.
S3Settings S3FileSystem::settings_for(const Url& url) const {
  return S3Settings::find(network().secrets.find(url));
}

Requester S3FileSystem::requester_of(Url target, S3Settings settings) const {
  return requester(
      [&network = network(), target = std::move(target), settings = std::move(settings)] {
        return std::make_unique<S3Route>(target, settings, network.regions, *network.confinement);
      });
}

S3Listing S3FileSystem::listing_of(Url folder, S3Settings settings) const {
  return {std::move(folder), [this, settings = std::move(settings)](Url target) {
            return requester_of(std::move(target), settings);
          }};
}

std::vector<FolderEntry> S3FileSystem::list_by(const std::string& folder,
                                               const S3Listing::Query& query,
                                               const TreeFilter::FolderTest& wants_folder) const {
  const Url url = Url::parse(folder);
  return located([&] { return quote(folder); },
                 [&] { return listing_of(url, settings_for(url)).read_all(query, wants_folder); });
}

std::vector<FolderEntry> S3FileSystem::list(const std::string& folder) const {
  return list_by(folder, {.delimiter = "/"}, nullptr);
}

std::optional<std::vector<FolderEntry>> S3FileSystem::list_tree(const std::string& folder,
                                                                const TreeFilter& filter) const {
  return list_by(folder, {.name_start = filter.name_start, .after_name = filter.after_name},
                 filter.wants_folder);
}

std::shared_ptr<const File> S3FileSystem::open(const FileEntry& entry) const {
  const Url url = Url::parse(entry.location);
  return open_with(entry, requester_of(url, settings_for(url)));
}

}  // namespace pq

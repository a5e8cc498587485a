#include "reader/remote/s3/profile.h"

#include "reader/base/limits.h"
#include "reader/base/text.h"
#include "reader/io/file_system.h"
#include "reader/io/path.h"
#include "reader/io/system.h"

namespace pq {
namespace {

constexpr uint64_t max_file_bytes = 16 * mib;

std::string profile_name() { return environment_variable("AWS_PROFILE").value_or("default"); }

// Empty if there is no such file.
Buffer<char> read_file(const char* variable, const char* usual_path) {
  const std::string path = expand_home(environment_variable(variable).value_or(usual_path));
  const std::shared_ptr<const FileSystem> system = make_local_file_system();
  const PathInfo info = system->inspect(path);
  Buffer<char> text;
  if (info.type != PathType::file) return text;
  const FileEntry entry = {
      .path = path, .location = path, .size = info.size, .version = info.version, .system = system};
  located([&] { return quote(path); },
          [&] { entry.open()->read(0, std::min(info.size, max_file_bytes), text); });
  return text;
}

}  // namespace

std::optional<std::string> AwsProfile::find(const std::string& name) {
  load();
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

void AwsProfile::check_exists() {
  load();
  if (exists_ || profile_name() == "default") return;
  fail(ErrorKind::usage, "the AWS profile ", quote(profile_name()), " is not in ~/.aws");
}

void AwsProfile::load() {
  if (std::exchange(is_loaded_, true)) return;
  const std::string name = profile_name();
  const Buffer<char> config = read_file("AWS_CONFIG_FILE", "~/.aws/config");
  if (name == "default") read_section(view(config), name);
  read_section(view(config), "profile " + name);
  read_section(view(read_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")), name);
}

void AwsProfile::read_section(std::string_view text, std::string_view section) {
  bool is_inside = false;
  while (!text.empty()) {
    const std::string_view whole_line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), whole_line.size() + 1));
    const std::string_view line = trim(whole_line);
    const size_t equals = line.find('=');
    if (line.starts_with('[')) {
      is_inside = trim(line.substr(1, line.find(']') - 1)) == section;
      exists_ = exists_ || is_inside;
    } else if (is_inside && equals != std::string_view::npos) {
      // A comment's name starts with `#` or `;`, so nothing ever asks for it.
      const std::string_view value = trim(line.substr(equals + 1));
      if (!value.empty()) values_[ascii_lower(trim(line.substr(0, equals)))] = value;
    }
  }
}

}  // namespace pq

#include "engine/hub/repository.h"

#include <algorithm>
#include <cstdlib>

#include "engine/describe/json.h"
#include "engine/describe/text.h"
#include "engine/hub/http.h"
#include "engine/hub/sha256.h"
#include "engine/platform/files.h"
#include "engine/platform/urls.h"

namespace layerscope::hub {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSha1Digits = 40;
constexpr size_t kSha256Digits = 64;

std::string environment(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

fs::path cache_folder() {
  const std::string home = environment("HF_HOME", environment("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
  const std::string folder = environment("HF_HUB_CACHE", home + "/hub");
  return folder.starts_with("~/") ? environment("HOME", ".") + folder.substr(1) : folder;
}

bool is_offline() {
  const std::string value = describe::lower_case(environment("HF_HUB_OFFLINE"));
  return value == "1" || value == "true" || value == "yes" || value == "on";
}

/// Names from a server become paths, so only hashes are taken.
bool is_hash(const std::string& text, size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_json_name(const fs::path& file) { return file.extension() == ".json"; }

/// Large files are stored under their SHA-256.
bool is_damaged(const fs::path& file) {
  if (is_json_name(file) && !describe::Json::accept(read_file(file))) return true;
  std::error_code error;
  const std::string blob = fs::read_symlink(file, error).filename().string();
  return is_hash(blob, kSha256Digits) && sha256_of_file(file) != blob;
}

std::string entity_tag(Response& response) {
  std::string tag = response.headers[response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"];
  std::erase(tag, '"');
  return describe::lower_case(tag.starts_with("W/") ? tag.substr(2) : tag);
}

void check_status(const Response& response) {
  if (response.status == 401 || response.status == 403 || response.status == 404) {
    refuse("there is no such model or file, or it is not public (HTTP status ", response.status, ")");
  }
  if (response.status >= 400) refuse("the server answered with HTTP status ", response.status);
}

}  // namespace

std::optional<std::string> repository_name(std::string_view text) {
  for (const std::string_view prefix : {"hf-hub:", "hf_hub:", "https://huggingface.co/"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  const auto is_name = [](const std::string& part) {
    const auto allowed = [](unsigned char letter) {
      return letter < 128 && (std::isalnum(letter) || letter == '-' || letter == '_' || letter == '.');
    };
    return part.size() <= 96 && !part.starts_with('.') && std::ranges::all_of(part, allowed);
  };
  const std::vector<std::string> parts = describe::split(text, "/");
  if (text.starts_with('/') || parts.size() != 2 || !std::ranges::all_of(parts, is_name)) return std::nullopt;
  return parts[0] + '/' + parts[1];
}

Repository::Repository(std::string name)
    : name_(std::move(name)), endpoint_(environment("HF_ENDPOINT", "https://huggingface.co")) {
  while (endpoint_.ends_with('/')) endpoint_.pop_back();
  folder_ = cache_folder() / ("models--" + std::string(name_).replace(name_.find('/'), 1, "--"));
}

std::optional<fs::path> Repository::cached(const std::string& file) const {
  const fs::path reference = folder_ / "refs" / "main";
  std::error_code error;
  if (!fs::is_regular_file(reference, error)) return std::nullopt;
  const fs::path path = folder_ / "snapshots" / describe::trimmed(read_file(reference)) / file;
  return fs::is_regular_file(path, error) ? std::optional(path) : std::nullopt;
}

fs::path Repository::fetch(const std::string& file, const Progress& progress) const {
  const std::optional<fs::path> copy = cached(file);
  if (copy && !is_damaged(*copy)) return *copy;
  const std::string lack =
      copy ? "the cached " + copy->string() + " is damaged" : "it is not in " + folder_.parent_path().string();
  if (is_offline()) refuse("Cannot open ", name_, ": ", lack, ", and HF_HUB_OFFLINE forbids a download");
  try {
    return store(file, download(file, progress));
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    refuse(without_credentials(concatenate("Cannot download ", file, " of ", name_, " from ", endpoint_, " (",
                                           error.what(), ")", copy ? "; " + lack : "")));
  }
}

Repository::Download Repository::download(const std::string& file, const Progress& progress) const {
  Request request{concatenate(endpoint_, '/', name_, "/resolve/main/", file), "Looking for " + name_, true, false};
  if (const long seconds = std::strtol(environment("HF_HUB_DOWNLOAD_TIMEOUT").c_str(), nullptr, 10); seconds > 0)
    request.stall_seconds = seconds;
  // The hub's own answer has the checksum; the storage that it redirects to has not.
  Response head = send(request, progress);
  request.follow_redirects = true;
  if (head.status / 100 == 3 && !head.headers.contains("x-linked-etag")) head = send(request, progress);
  check_status(head);

  request.headers_only = false;
  request.activity = "Downloading " + name_;
  Response response = send(request, progress);
  check_status(response);
  const std::string checksum = sha256_of(response.body);
  const std::string tag = entity_tag(head);
  if (is_hash(tag, kSha256Digits) && tag != checksum)
    refuse("its SHA-256 checksum is ", checksum, ", not ", tag, "; nothing was kept");
  // Small files come without such a checksum.
  if (is_json_name(file) && !describe::Json::accept(response.body))
    refuse("it is cut short, or a sign-in page came in its place; nothing was kept");
  const std::string& commit = head.headers["x-repo-commit"];
  return {is_hash(commit, kSha1Digits) ? commit : "main", is_hash(tag, kSha1Digits) ? tag : checksum,
          std::move(response.body)};
}

fs::path Repository::store(const std::string& file, const Download& download) const {
  fs::path link = folder_ / "snapshots" / download.commit / file;
  for (const fs::path& folder : {folder_ / "blobs", folder_ / "refs", link.parent_path()})
    fs::create_directories(folder);
  write_file(folder_ / "blobs" / download.blob, download.bytes);
  fs::remove(link);
  std::error_code error;
  fs::create_symlink(fs::path("../../blobs") / download.blob, link, error);
  // Another process may have made the same link meanwhile.
  if (error && error != std::errc::file_exists) refuse("cannot link ", link.string(), ": ", error.message());
  write_file(folder_ / "refs" / "main", download.commit);
  return link;
}

}  // namespace layerscope::hub

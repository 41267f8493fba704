#include "sim/experiment/sweep/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "isa/resources.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarker = "sweep.json";

}  // namespace

Store::Store(const fs::path& folder) : folder_(fs::weakly_canonical(fs::absolute(folder))) {
  if (fs::exists(folder_) && !fs::is_directory(folder_)) bad_input("{}: is not a folder", folder.string());
  if (fs::exists(folder_ / kMarker)) {
    const std::string schema = schema_of(read_file(folder_ / kMarker));
    if (schema == kFolderSchema) return;
    bad_input("{}: its schema is \"{}\"; this version reads {}", (folder / kMarker).string(), schema, kFolderSchema);
  }
  for (const char* ours : {"results.csv", "results.json", "index.html", "points", "plots", "slurm"}) {
    if (!fs::exists(folder_ / ours)) continue;
    bad_input("{}: a sweep did not make this, and would overwrite it; choose another --out", (folder / ours).string());
  }
}

Store::~Store() {
  if (lock_ >= 0) close(lock_);
}

void Store::create() const {
  if (!fs::exists(folder_ / kMarker))
    write_file(folder_ / kMarker, fmt::format("{{\"schema\": \"{}\"}}\n", kFolderSchema));
}

// Children do not inherit this kind of lock. Some cluster file systems have no locks, and then we go without.
void Store::lock() {
  const fs::path file = folder_ / ".lock";
  lock_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) bad_input("{}: cannot write: {}", file.string(), std::strerror(errno));
  if (lockf(lock_, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN)) {
    bad_input("{}: another sweep is running there; --collect gives its results so far", folder_.string());
  }
}

bool Store::has_record(const std::string& key) const { return fs::exists(record_file(key)); }

Record Store::read(const std::string& key) const {
  return has_record(key) ? parse_record(read_file(record_file(key))) : Record{};
}

void Store::write(const std::string& key, const Record& record) const { write_file(record_file(key), to_json(record)); }

void Store::forget(const std::string& key) const { fs::remove(record_file(key)); }

}  // namespace lanewise::sweep

// The buffer starts with the bytes of records so far and its own size, as two dwords. A record is a control dword
// (its size << 2, with bit 1 set for a constant format), the format's hash or text, and the arguments. Numbers take
// 8 bytes, and strings are padded to a multiple of 8. Past that size, the last 8 bytes hold the hash of a failed
// assertion's message.
#include "sim/runtime/printf_buffer.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <utility>

#include "isa/error.h"

namespace lanewise::runtime {
namespace {

constexpr u32 kHeaderBytes = 8;
constexpr u32 kAssertionBytes = 8;
constexpr u32 kConstantFormat = 2;
constexpr u32 kNearlyFullBytes = 65536;  // A record that does not fit leaves no trace.
constexpr std::string_view kHipFormatPrefix = "0:0:";

class Reader {
 public:
  explicit Reader(std::span<const u8> bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  std::span<const u8> take(u64 bytes) {
    if (bytes > rest_.size()) fault("a printf call has fewer arguments than its format, or its record is damaged");
    return std::exchange(rest_, rest_.subspan(bytes)).first(bytes);
  }

  template <class T>
  T number() {
    T value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string text() {
    const char* start = reinterpret_cast<const char*>(rest_.data());
    std::string result(start, strnlen(start, rest_.size()));
    take(round_up(result.size() + 1, 8));
    return result;
  }

 private:
  std::span<const u8> rest_;
};

template <class T>
std::string host_printf(const std::string& conversion, T value) {
  const int size = std::snprintf(nullptr, 0, conversion.c_str(), value);
  if (size < 0) fault("printf cannot format {}", conversion);
  std::string text(size, '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// Takes one conversion from `format`, which starts just after its %.
std::string convert(std::string_view& format, Reader& arguments) {
  std::string start = "%";
  std::string length;
  for (; !format.empty() && std::strchr("-+ #0123456789.*hlLjzt", format[0]) != nullptr; format.remove_prefix(1)) {
    if (format[0] != '*') {
      (format[0] >= 'A' ? length : start) += format[0];
    } else if (const auto value = static_cast<i32>(arguments.number<u64>()); value < 0 && start.ends_with('.')) {
      start.pop_back();  // A negative precision counts as none.
    } else {
      start += std::to_string(value);
    }
  }
  if (format.empty()) fault("a printf format ends in the middle of a conversion");
  const char kind = format[0];
  format.remove_prefix(1);

  if (kind == '%') return "%";
  if (kind == 's') return host_printf(start + kind, arguments.text().c_str());
  if (kind == 'p') return host_printf(start + kind, reinterpret_cast<void*>(arguments.number<u64>()));
  if (kind == 'c') return host_printf(start + kind, static_cast<int>(arguments.number<u64>()));
  if (std::strchr("aAeEfFgG", kind) != nullptr) return host_printf(start + kind, arguments.number<f64>());
  if (std::strchr("diouxX", kind) == nullptr) bad_input("device printf does not support %{}", kind);
  const u64 value = arguments.number<u64>();
  if (length.empty() || length == "h" || length == "hh")
    return host_printf(start + length + kind, static_cast<int>(value));
  return host_printf(start + 'l' + kind, value);
}

std::string format_with_hash(u64 hash, std::span<const std::string> formats) {
  const std::string prefix = fmt::format("{}{:x},", kHipFormatPrefix, hash);
  for (const std::string& format : formats) {
    if (format.starts_with(prefix)) return format.substr(prefix.size());
  }
  fault("a printf record is damaged: it names no format");
}

std::string fill_in(std::string_view format, Reader& record) {
  std::string text;
  std::string_view rest = format;
  for (size_t percent = rest.find('%'); percent != std::string_view::npos; percent = rest.find('%')) {
    text += rest.substr(0, percent);
    rest.remove_prefix(percent + 1);
    text += convert(rest, record);
  }
  return text.append(rest);
}

std::string format_record(Reader& records, std::span<const std::string> formats) {
  const u32 control = records.number<u32>();
  Reader record(records.take(u64{control >> 2} - sizeof control));
  const std::string format =
      (control & kConstantFormat) != 0 ? format_with_hash(record.number<u64>(), formats) : record.text();
  return fill_in(format, record);
}

}  // namespace

void reset_printf_buffer(std::span<u8> buffer) {
  const std::array<u32, 2> header = {0, static_cast<u32>(buffer.size() - kAssertionBytes)};
  std::ranges::fill(buffer.last(kAssertionBytes), 0);
  std::memcpy(buffer.data(), header.data(), kHeaderBytes);
}

std::string format_printf_message(std::span<const u8> message) {
  Reader reader(message);
  const std::string format = reader.text();
  return fill_in(format, reader);
}

std::string format_printf_buffer(std::span<const u8> buffer, std::span<const std::string> formats) {
  const u64 used = Reader(buffer).number<u32>();
  if (used == 0) return "";
  if (!formats.front().starts_with(kHipFormatPrefix))
    bad_input("printf in OpenCL machine code from another compiler is not supported; run the kernel's source");
  if (used + kNearlyFullBytes > buffer.size()) fault("one launch filled the printf buffer of {} bytes", buffer.size());

  std::string text;
  for (Reader records(buffer.subspan(kHeaderBytes, used)); !records.at_end();) text += format_record(records, formats);
  return text;
}

std::string failed_assertion(std::span<const u8> buffer, std::span<const std::string> formats) {
  const u64 hash = Reader(buffer.last(kAssertionBytes)).number<u64>();
  return hash == 0 ? "" : format_with_hash(hash, formats);
}

}  // namespace lanewise::runtime

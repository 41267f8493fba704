#include "sim/experiment/npy.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "isa/input_limits.h"

namespace lanewise::experiment {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = 8;
constexpr u64 kWindowBytes = 1 << 20;

// The header is a Python dictionary, which is YAML once its tuple is a list. Python 2 wrote an L after a long integer.
yaml::Node parse_header(std::string header, const std::string& name) {
  std::ranges::replace(header, '(', '[');
  std::ranges::replace(header, ')', ']');
  for (size_t i = 1; i < header.size(); ++i) {
    if (header[i] == 'L' && std::isdigit(static_cast<u8>(header[i - 1])) != 0) header[i] = ' ';
  }
  try {
    return yaml::parse(header, name);
  } catch (const Error&) {
    bad_input("{}: its header is damaged", name);
  }
}

}  // namespace

NpyArray::NpyArray(std::string bytes, const std::string& name) : name_(name), bytes_(std::move(bytes)) {
  read_header();
  check_length(bytes_.size());
}

NpyArray::NpyArray(const std::filesystem::path& path, u64 max_bytes) : name_(path.string()) {
  std::ifstream file(path, std::ios::binary);
  read_up_to(file, kLengthOffset + sizeof(u32) + limits::kNpyHeaderBytes);
  read_header();
  if (data_offset_ + data_bytes() > max_bytes) {
    bad_input("{}: larger than the limit of {}", name_, config::exact_size(max_bytes));
  }
  std::error_code is_pipe;
  if (const u64 file_bytes = std::filesystem::file_size(path, is_pipe); !is_pipe) {
    check_length(file_bytes);
    std::string().swap(bytes_);
    return;
  }
  read_up_to(file, data_offset_ + data_bytes() + 1);
  check_length(bytes_.size());
}

// In steps, since a pipe may hold far less than its header says.
void NpyArray::read_up_to(std::istream& file, u64 bytes) const {
  while (file && bytes_.size() < bytes) {
    const u64 start = bytes_.size();
    const u64 step = std::min(bytes - start, kWindowBytes);
    bytes_.resize(start + step);
    bytes_.resize(start + file.read(&bytes_[start], step).gcount());
  }
  if (!file && !file.eof()) bad_input("{}: cannot read: {}", name_, std::strerror(errno));
}

// Column-major data is visited all over, so its window is all of it.
void NpyArray::move_window(u64 offset) const {
  window_offset_ = column_major_ ? data_offset_ : offset;
  const u64 rest = data_offset_ + data_bytes() - window_offset_;
  const u64 wanted = column_major_ ? rest : std::min(rest, kWindowBytes);
  bytes_.clear();
  bytes_.reserve(wanted);
  std::ifstream file(name_, std::ios::binary);
  read_up_to(file.seekg(window_offset_), wanted);
  if (bytes_.size() < wanted) bad_input("{}: cannot read it at byte {}", name_, window_offset_ + bytes_.size());
}

void NpyArray::read_header() {
  if (!bytes_.starts_with(kMagic) || bytes_.size() < kLengthOffset + sizeof(u32)) {
    bad_input("{}: not a .npy file; write it with numpy.save", name_);
  }
  const u8 version = bytes_[kMagic.size()];
  if (version < 1 || version > 3) bad_input("{}: .npy version {} is not supported", name_, version);
  const size_t length_bytes = version == 1 ? sizeof(u16) : sizeof(u32);
  u32 header_bytes = 0;
  std::memcpy(&header_bytes, &bytes_[kLengthOffset], length_bytes);
  data_offset_ = kLengthOffset + length_bytes + header_bytes;
  if (header_bytes > limits::kNpyHeaderBytes || data_offset_ > bytes_.size())
    bad_input("{}: its header is damaged", name_);

  const yaml::Node header = parse_header(bytes_.substr(kLengthOffset + length_bytes, header_bytes), name_);
  read_type(header.at("descr"));
  read_shape(header.at("shape"));
  column_major_ = header.at("fortran_order").flag();
}

void NpyArray::check_length(u64 file_bytes) const {
  if (file_bytes == data_offset_ + data_bytes()) return;
  bad_input("{}: its shape needs {} bytes of data, but it has {}", name_, data_bytes(), file_bytes - data_offset_);
}

void NpyArray::read_type(const yaml::Node& descriptor) {
  const std::string& text = descriptor.scalar;
  if (text.size() == 3) {
    big_endian_ = text[0] == '>';
    const auto kind = text[1] == 'b' ? ElementType::Kind::Unsigned : static_cast<ElementType::Kind>(text[1]);
    type_ = find_element_type(kind, text[2] - '0');
  }
  if (!type_) descriptor.fail("only arrays of plain integers, floats or booleans are supported");
}

void NpyArray::read_shape(const yaml::Node& shape) {
  constexpr u64 kMaxCount = u64{1} << 48;
  if (shape.items().size() > limits::kNpyDimensions) shape.fail("more than {} dimensions", limits::kNpyDimensions);
  for (const yaml::Node& extent : shape.items()) {
    shape_.push_back(extent.integer(0, kMaxCount / std::max<u64>(count_, 1)));
    count_ *= shape_.back();
  }
}

u64 NpyArray::stored_index(u64 index) const {
  if (!column_major_) return index;
  u64 stored = 0;
  for (auto extent = shape_.rbegin(); extent != shape_.rend(); ++extent) {
    stored = stored * *extent + index % *extent;
    index /= *extent;
  }
  return stored;
}

u64 NpyArray::bits_at(u64 index) const {
  const u64 offset = data_offset_ + stored_index(index) * type_->bytes;
  if (offset < window_offset_ || offset + type_->bytes > window_offset_ + bytes_.size()) move_window(offset);
  u64 bits = 0;
  std::memcpy(&bits, &bytes_[offset - window_offset_], type_->bytes);
  return big_endian_ ? __builtin_bswap64(bits) >> (64 - 8 * type_->bytes) : bits;
}

}  // namespace lanewise::experiment

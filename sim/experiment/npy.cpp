#include "sim/experiment/npy.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "sim/config/text_file.h"

namespace lanewise::experiment {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kLengthOffset = 8;
constexpr size_t kMaxHeaderBytes = 1 << 16;
constexpr u64 kWindowBytes = 1 << 20;

// The header is a Python dictionary, which is YAML once its tuple is a list.
yaml::Node parse_header(std::string header, const std::string& name) {
  std::ranges::replace(header, '(', '[');
  std::ranges::replace(header, ')', ']');
  return yaml::parse(header, name);
}

}  // namespace

NpyArray::NpyArray(std::string bytes, const std::string& name) : name_(name), bytes_(std::move(bytes)) {
  read_header(bytes_.size());
}

NpyArray::NpyArray(const std::filesystem::path& path, u64 max_bytes) : name_(path.string()) {
  std::error_code not_regular;
  const u64 file_bytes = std::filesystem::file_size(path, not_regular);
  if (not_regular || file_bytes <= kWindowBytes || file_bytes > max_bytes) {
    bytes_ = config::read_limited(path, max_bytes);
    read_header(bytes_.size());
    return;
  }
  move_window(0);
  read_header(file_bytes);
  if (column_major_) bytes_ = config::read_limited(path, max_bytes);
}

void NpyArray::move_window(u64 offset) const {
  bytes_.resize(kWindowBytes);
  bytes_.resize(std::ifstream(name_, std::ios::binary).seekg(offset).read(bytes_.data(), kWindowBytes).gcount());
  window_offset_ = offset;
  if (bytes_.size() < (type_ != nullptr ? type_->bytes : 1U)) bad_input("{}: cannot read it at byte {}", name_, offset);
}

void NpyArray::read_header(u64 file_bytes) {
  if (!bytes_.starts_with(kMagic) || bytes_.size() < kLengthOffset + sizeof(u32)) {
    bad_input("{}: not a .npy file; write it with numpy.save", name_);
  }
  const u8 version = bytes_[kMagic.size()];
  if (version < 1 || version > 3) bad_input("{}: .npy version {} is not supported", name_, version);
  const size_t length_bytes = version == 1 ? sizeof(u16) : sizeof(u32);
  u32 header_bytes = 0;
  std::memcpy(&header_bytes, &bytes_[kLengthOffset], length_bytes);
  data_offset_ = kLengthOffset + length_bytes + header_bytes;
  if (header_bytes > kMaxHeaderBytes || data_offset_ > bytes_.size()) bad_input("{}: its header is damaged", name_);

  const yaml::Node header = parse_header(bytes_.substr(kLengthOffset + length_bytes, header_bytes), name_);
  read_type(header.at("descr"));
  read_shape(header.at("shape"));
  column_major_ = header.at("fortran_order").flag();
  if (file_bytes - data_offset_ != count_ * type_->bytes) {
    bad_input("{}: its shape needs {} bytes of data, but it has {}", name_, count_ * type_->bytes,
              file_bytes - data_offset_);
  }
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

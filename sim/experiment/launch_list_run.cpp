#include "sim/experiment/launch_list_run.h"

#include <algorithm>

#include "sim/experiment/kernel_args.h"
#include "sim/runtime/host_memory.h"

namespace lanewise::experiment {
namespace {

constexpr u64 kPieceBytes = 1 << 20;

// Calls `visit` with each piece's offset, and room for its bytes.
template <class Visit>
void for_each_piece(u64 bytes, const Visit& visit) {
  std::vector<u8> piece;
  for (u64 offset = 0; offset < bytes; offset += kPieceBytes) {
    piece.resize(std::min(kPieceBytes, bytes - offset));
    visit(offset, std::span(piece));
  }
}

// The device knows nothing of the file. A fault already names its own source line, which should come first.
template <class Action>
decltype(auto) blaming(const std::string& place, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    std::string message = error.what();
    if (error.kind() != Error::Kind::Fault) throw Error(error.kind(), place + ": " + message);
    throw Error(error.kind(), message.insert(std::min(message.find('\n'), message.size()), " (from " + place + ")"));
  }
}

}  // namespace

LaunchListRun::LaunchListRun(const LaunchList& list, const config::Config& config, const runtime::RunOptions& options)
    : list_(list), device_(config, options), module_(device_.load(list.source)) {
  u64 filled_bytes = 0;
  for (const BufferSpec& buffer : list.buffers) {
    addresses_.push_back(blaming(buffer.place, [&] { return device_.allocate(buffer.contents.bytes()); }));
    if (buffer.contents.bits_at) filled_bytes += buffer.contents.bytes();
    blaming(buffer.place, [&] { runtime::require_host_memory(filled_bytes); });
  }
  for (const LaunchSpec& launch : list.launches) launches_.push_back(bind(launch));
  for (size_t i = 0; i < list.buffers.size(); ++i) initialise(list.buffers[i].contents, addresses_[i]);
}

LaunchListRun::BoundLaunch LaunchListRun::bind(const LaunchSpec& spec) const {
  const std::string& name = spec.kernel.text();
  BoundLaunch bound{blaming(spec.kernel.place(), [&] { return &module_.kernel(name); }), spec.shape};
  bound.launch.args = encode_args(spec.args, runtime::explicit_args(*bound.kernel), [&](const yaml::Node& buffer) {
    return addresses_[list_.buffer_index(buffer.text(), buffer)];
  });
  blaming(spec.kernel.place(), [&] { device_.validate(*bound.kernel, bound.launch); });
  return bound;
}

void LaunchListRun::initialise(const Contents& contents, runtime::Address address) {
  if (!contents.bits_at) return;
  for_each_piece(contents.bytes(), [&](u64 offset, std::span<u8> piece) {
    contents.generate(offset / contents.type->bytes, piece);
    device_.write(address + offset, piece);
  });
}

void LaunchListRun::launch_all() {
  for (size_t i = 0; i < launches_.size(); ++i) {
    const BoundLaunch& bound = launches_[i];
    blaming(list_.launches[i].kernel.place(), [&] { device_.launch(module_, *bound.kernel, bound.launch); });
  }
}

std::optional<std::string> LaunchListRun::check(const Expectation& expectation) const {
  Comparison comparison(expectation.contents, expectation.tolerance);
  for_each_piece(expectation.contents.bytes(), [&](u64 offset, std::span<u8> piece) {
    device_.read(addresses_[expectation.buffer] + offset, piece);
    comparison.add(piece);
  });
  const auto mismatch = comparison.mismatch(list_.buffers[expectation.buffer].name);
  if (!mismatch) return std::nullopt;
  return fmt::format("{}: wrong result: {}", expectation.place, *mismatch);
}

}  // namespace lanewise::experiment

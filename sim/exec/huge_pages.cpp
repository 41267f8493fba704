#include "sim/exec/huge_pages.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <new>
#include <set>
#include <utility>

#include "isa/types.h"

namespace lanewise::exec {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kChunkBytes = 32 << 20;
constexpr size_t kOrdinaryBytes = 6 << 20;  // A short run would spend longer clearing huge pages than it saved.

// AddressSanitizer knows the bounds only of what comes from `new`.
#ifdef LANEWISE_PLAIN_HEAP
constexpr bool kPlainHeap = true;
#else
constexpr bool kPlainHeap = false;
#endif

// Hands out the smallest gap that is large enough. Memory is reused, but not given back to the system.
class Heap {
 public:
  void* allocate(size_t bytes) {
    const std::scoped_lock lock(mutex);
    auto gap = by_size_.lower_bound({bytes, 0});
    if (gap == by_size_.end()) {
      grow(bytes);
      gap = by_size_.lower_bound({bytes, 0});
    }
    const auto [gap_bytes, address] = *gap;
    remove_gap(address, gap_bytes);
    if (gap_bytes > bytes) add_gap(address + bytes, gap_bytes - bytes);
    return reinterpret_cast<void*>(address);
  }

  void free(void* block, size_t bytes) {
    const std::scoped_lock lock(mutex);
    auto address = reinterpret_cast<uintptr_t>(block);
    if (const auto next = by_address_.find(address + bytes); next != by_address_.end()) {
      bytes += remove_gap(next->first, next->second);
    }
    if (const auto next = by_address_.lower_bound(address); next != by_address_.begin()) {
      if (const auto [before, size] = *std::prev(next); before + size == address) {
        address = before;
        bytes += remove_gap(before, size);
      }
    }
    add_gap(address, bytes);
  }

  std::mutex mutex;

 private:
  void grow(size_t bytes) {
    bytes = std::max(bytes, has_grown_ ? kChunkBytes : kOrdinaryBytes);
    void* chunk = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) throw std::bad_alloc();
    if (std::exchange(has_grown_, true)) madvise(chunk, bytes, MADV_HUGEPAGE);
    add_gap(reinterpret_cast<uintptr_t>(chunk), bytes);
  }

  void add_gap(uintptr_t address, size_t bytes) {
    by_address_.emplace(address, bytes);
    by_size_.emplace(bytes, address);
  }

  size_t remove_gap(uintptr_t address, size_t bytes) {
    by_address_.erase(address);
    by_size_.erase({bytes, address});
    return bytes;
  }

  std::map<uintptr_t, size_t> by_address_;
  std::set<std::pair<size_t, uintptr_t>> by_size_;
  bool has_grown_ = false;
};

// It is never destroyed, as a device may outlive any static object. A fork waits until it is not in use.
Heap& heap() {
  static Heap& heap = *[] {
    const auto unlock = [] { exec::heap().mutex.unlock(); };
    pthread_atfork([] { exec::heap().mutex.lock(); }, unlock, unlock);
    return new Heap;
  }();
  return heap;
}

size_t whole_lines(size_t bytes) { return round_up(std::max<size_t>(bytes, 1), kLineBytes); }

}  // namespace

void* allocate_in_huge_pages(size_t bytes) {
  return kPlainHeap ? operator new(bytes, std::align_val_t{kLineBytes}) : heap().allocate(whole_lines(bytes));
}

void free_in_huge_pages(void* block, size_t bytes) {
  if (kPlainHeap) return operator delete(block, std::align_val_t{kLineBytes});
  heap().free(block, whole_lines(bytes));
}

}  // namespace lanewise::exec

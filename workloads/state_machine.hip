// A lexer written with gotos, a work-item per line of text. A line may start in any state and every state leads to
// the others, so the cycle has several entries: the control flow is irreducible.
#include "workload.h"

constexpr int kBlock = 128;

enum State { Word, Number, Quoted };

__device__ unsigned digest_of(const char* text, int start_state) {
  unsigned digest = 0;
  char c;
  if (start_state == Number) goto number;
  if (start_state == Quoted) goto quoted;

word:
  if ((c = *text++) == '\0') return digest;
  digest = digest * 31 + c;
  if (c == '"') goto quoted;
  if (c <= '9') goto number;
  goto word;

number:
  if ((c = *text++) == '\0') return digest + 1;
  digest = digest * 10 + (c - '0');
  if (c == '"') goto quoted;
  if (c > '9') goto word;
  goto number;

quoted:
  if ((c = *text++) == '\0') return ~digest;
  digest = (digest << 5 | digest >> 27) ^ c;
  if (c == '"') goto word;
  if (c == '0') goto number;
  goto quoted;
}

__global__ void state_machine(const char* text, const int* line_starts, const int* start_states, unsigned* digests,
                              int lines) {
  const int line = global_index();
  if (line < lines) digests[line] = digest_of(text + line_starts[line], start_states[line]);
}

// The same machine, with its state in a variable.
unsigned digest_on_cpu(const char* text, int state) {
  unsigned digest = 0;
  for (char c; (c = *text++) != '\0';) {
    if (state == Quoted) {
      digest = (digest << 5 | digest >> 27) ^ c;
      state = c == '"' ? Word : c == '0' ? Number : Quoted;
    } else {
      digest = state == Word ? digest * 31 + c : digest * 10 + (c - '0');
      state = c == '"' ? Quoted : c <= '9' ? Number : Word;
    }
  }
  return state == Word ? digest : state == Number ? digest + 1 : ~digest;
}

int main(int argc, char** argv) {
  int size = 8192, length = 48;
  parse_arguments(argc, argv, {{"--size", &size}, {"--length", &length}});

  const char alphabet[] = "abcdefgh01234\"";
  Random random;
  std::vector<char> text;
  std::vector<int> line_starts;
  for (int line = 0; line < size; ++line) {
    line_starts.push_back(text.size());
    for (int left = random.below(length); left > 0; --left) text.push_back(alphabet[random.below(sizeof alphabet - 1)]);
    text.push_back('\0');
  }
  const std::vector<int> start_states = random.integers(size, 3);

  DeviceArray<char> device_text(text);
  DeviceArray<int> device_starts(line_starts), device_states(start_states);
  DeviceArray<unsigned> digests(size);
  state_machine<<<blocks_for(size, kBlock), kBlock>>>(device_text, device_starts, device_states, digests, size);

  std::vector<unsigned> expected(size);
  for (int line = 0; line < size; ++line) expected[line] = digest_on_cpu(&text[line_starts[line]], start_states[line]);
  return verify("state_machine", digests.read(), expected);
}

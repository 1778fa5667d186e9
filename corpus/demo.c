// The program behind the recordings in this folder. It uses no library, so that its binary is small and
// holds every name.

enum { kCount = 4096, kSide = 48 };

static unsigned numbers[kCount];
static unsigned matrix[kSide][kSide];
static volatile unsigned result;

static inline __attribute__((always_inline)) unsigned mix(unsigned state) {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^ state << 5;
}

__attribute__((noipa)) static void shuffle(unsigned state) {
  for (int i = 0; i < kCount; ++i) numbers[i] = state = mix(state);
}

__attribute__((noipa)) static int partition(int low, int high) {
  int middle = low;
  for (int i = low; i <= high; ++i) {
    if (numbers[i] > numbers[high]) continue;
    const unsigned moved = numbers[i];
    numbers[i] = numbers[middle];
    numbers[middle++] = moved;
  }
  return middle - 1;
}

__attribute__((noipa)) static void quicksort(int low, int high) {
  if (low >= high) return;
  const int middle = partition(low, high);
  quicksort(low, middle - 1);
  quicksort(middle + 1, high);
}

__attribute__((noipa)) static unsigned hash_words(int rounds) {
  unsigned hash = 1;
  for (int i = 0; i < rounds * kCount; ++i) hash = mix(hash + numbers[i % kCount]);
  return hash;
}

__attribute__((noipa)) static unsigned dot(int row, int column) {
  unsigned sum = 1;
  for (int i = 0; i < kSide; ++i) sum += matrix[row][i] * matrix[i][column];
  return sum;
}

__attribute__((noipa)) static void multiply(void) {
  for (int cell = 0; cell < kSide * kSide; ++cell) matrix[cell / kSide][cell % kSide] = dot(cell / kSide, cell % kSide);
}

__attribute__((noipa)) static void build_index(unsigned seed) {
  shuffle(seed);
  quicksort(0, kCount - 1);
  result = hash_words(3);
}

__attribute__((noipa)) static void answer_queries(void) {
  multiply();
  result = hash_words(8);
}

__attribute__((noipa)) int main(void) {
  for (unsigned round = 1; round <= 1000; ++round) {
    build_index(round);
    answer_queries();
  }
  return 0;
}

// x86-64 Linux: call main, then exit.
__asm__(
    ".text; .globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined rip;"
    "xor %ebp, %ebp; call main; mov %eax, %edi; mov $60, %eax; syscall; .cfi_endproc; .size _start, . - _start");

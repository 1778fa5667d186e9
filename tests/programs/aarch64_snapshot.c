// Writes its own registers and stack, as a sampler would copy them, from inside main > outer > inner > leaf.
// The output is x0 to x30, sp and pc, then the stack.

#include <stdint.h>
#include <unistd.h>

static uint64_t registers[33];
static char copy[8192];
static size_t copied;
static char* stack_end;

__attribute__((noipa)) void leaf(void) {
  __asm__ volatile(
      "stp x29, x30, [%0, #232]\n"
      "mov x9, sp\n"
      "adr x10, .\n"
      "stp x9, x10, [%0, #248]"
      :
      : "r"(registers)
      : "x9", "x10", "memory");
  const volatile char* from = (const char*)registers[31];
  for (; from + copied < stack_end && copied < sizeof copy; ++copied) copy[copied] = from[copied];
}

__attribute__((noipa)) int inner(int size) {
  volatile char variable[size];
  variable[0] = 1;
  leaf();
  return variable[0];
}

__attribute__((noipa)) int outer(int size) { return inner(size + 1) + 1; }

int main(int argc, char** argv) {
  stack_end = (char*)argv;
  outer(argc * 40);
  return write(1, registers, sizeof registers) < 0 || write(1, copy, copied) < 0;
}

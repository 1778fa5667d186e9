// Shapes of calls that call-graph formats get wrong. Usage: call_shapes ROUNDS

#include <cstdlib>

#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

volatile long sink;

FRAME void work(long rounds) {
  for (volatile long i = 0; i < rounds;) i = i + 1;  // A local in memory forces a frame.
}

// Many cheap calls and one dear one of the same function.
FRAME void cheap() {
  for (int i = 0; i < 1000; ++i) work(1);
}
FRAME void dear() { work(1000000); }

FRAME long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

FRAME void odd(int n);
FRAME void even(int n) { n == 0 ? work(300000) : odd(n - 1); }
FRAME void odd(int n) { even(n - 1); }

// One overload calls another through inlined code from another file.
FRAME void overload(float rounds) {
  for (volatile long i = 0; i < static_cast<long>(rounds);) i = i + 1;
}
#line 1 "call_shapes_helper.h"
__attribute__((always_inline)) inline void helper(int rounds) {
  sink = rounds;
  overload(static_cast<float>(rounds));
}
#line 35 "call_shapes.cc"
FRAME void overload(int rounds) { helper(rounds); }

int main(int /*argc*/, char** argv) {
  for (int left = std::atoi(argv[1]); left > 0; --left) {
    cheap();
    dear();
    sink = fib(24);
    even(10);
    overload(500000);
  }
}

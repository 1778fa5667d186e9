#include "tools/program.h"

int main(int argc, char** argv) { return profconv::run_program(argc, argv, profconv::Registry::built_in()); }

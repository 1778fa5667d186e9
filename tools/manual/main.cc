// Usage: profconv-manual FOLDER [LINK...]

#include "core/base/diagnostics.h"
#include "tools/manual/manual.h"

int main(int argc, char** argv) {
  using namespace profconv;
  if (argc < 2) return 2;
  try {
    const std::vector<std::string> links(argv + 2, argv + argc);
    const Registry registry = Registry::built_in();
    for (const auto& [name, make] :
         {std::pair("profconv.1", &manual::man_page), std::pair("profconv.bash", &manual::bash_completion),
          std::pair("_profconv", &manual::zsh_completion)}) {
      Output output(fmt::format("{}/{}", argv[1], name));
      output.write(make(registry, links));
      output.commit();
    }
  } catch (const std::exception& error) {
    print_message(error.what());
    return 1;
  }
}

// A threaded, template-heavy workload. Usage: templates SECONDS

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

namespace workload {

struct Sum;
using Expression = std::variant<long, std::unique_ptr<Sum>>;
struct Sum {
  Expression left;
  Expression right;
};

Expression grow(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 5 == 0) return static_cast<long>(random() % 100);
  return std::make_unique<Sum>(Sum{grow(random, depth - 1), grow(random, depth - 1)});
}

long evaluate(const Expression& expression) {
  return std::visit(
      [](const auto& node) -> long {
        if constexpr (std::is_same_v<decltype(node), const long&>) {
          return node;
        } else {
          return evaluate(node->left) + evaluate(node->right);
        }
      },
      expression);
}

template <class Table>
long count_words(std::mt19937& random) {
  Table table;
  for (int i = 0; i < 2000; ++i) {
    std::ostringstream word;
    word << "word" << random() % 500;
    table[word.str()].push_back(i);
  }
  std::vector<std::pair<std::string, std::vector<int>>> rows(table.begin(), table.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](auto& a, auto& b) { return a.second.size() > b.second.size(); });
  return static_cast<long>(rows.front().second.size());
}

long match_addresses(std::mt19937& random) {
  const std::regex address(R"((\w+)\.(\d+)@(north|south)\.example)");
  long found = 0;
  for (int i = 0; i < 200; ++i)
    found += std::regex_search("to user." + std::to_string(random()) + "@south.example", address);
  return found;
}

template <int kLevel>
__attribute__((noinline)) long dispatch(std::mt19937& random,
                                        const std::function<long(std::mt19937&)>& task) {
  if constexpr (kLevel > 0) {
    if (random() % 4 != 0) return dispatch<kLevel - 1>(random, task) + kLevel;
  }
  return task(random) + 1;
}

void work(unsigned seed, double seconds) {
  const std::vector<std::function<long(std::mt19937&)>> tasks = {
      count_words<std::map<std::string, std::vector<int>>>,
      count_words<std::unordered_map<std::string, std::vector<int>>>,
      match_addresses,
      [](std::mt19937& random) { return evaluate(grow(random, 16)); },
  };
  std::mt19937 random(seed);
  long result = 0;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < end)
    result += dispatch<8>(random, tasks[random() % tasks.size()]);
  std::printf("%ld\n", result);
}

}  // namespace workload

int main(int /*argc*/, char** argv) {
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 4; ++seed) threads.emplace_back(workload::work, seed, std::stod(argv[1]));
}

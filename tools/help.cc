#include "tools/help.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <set>

#include "tools/batch/batch.h"
#include "tools/command_line.h"

namespace profconv {
namespace {

constexpr size_t kWidth = 100;
constexpr size_t kTermWidth = 28;

// Appends `text` in lines that start at column `indent`; the first goes on from `line`.
void append_wrapped(std::string& help, std::string line, size_t indent, std::string_view text) {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
  for (const std::string& word : words) {
    if (line.size() > indent && line.size() + 1 + word.size() > kWidth)
      help += std::exchange(line, {}) + '\n';
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  help += line + '\n';
}

void append_term(std::string& help, std::string_view term, std::string_view meaning) {
  std::string line = fmt::format("  {}", term);
  if (line.size() + 2 > kTermWidth) help += std::exchange(line, {}) + '\n';
  append_wrapped(help, line, kTermWidth, meaning);
}

// A name that is `listed` already belongs to an earlier option.
void append_options(std::string& help, std::string_view title, const Options& options,
                    std::set<std::string>& listed) {
  if (options.all().empty()) return;
  help += fmt::format("\n{}:\n", title);
  for (const Option& option : options.all()) {
    const std::vector<std::string> names = take_names(option, listed);
    if (names.empty()) continue;
    append_term(help, absl::StrJoin(names, ", ") + (option.value_name.empty() ? "" : " ") + option.value_name,
                option.help);
  }
}

void append_common_options(std::string& help, std::set<std::string> listed = {}) {
  CommonOptions common;
  Request request;
  Options options;
  common.declare(options, request);
  append_options(help, "Options of every verb", options, listed);
}

std::vector<std::string> lines_of(std::string_view text) {
  return absl::StrSplit(std::string(text), '\n', absl::SkipEmpty());
}

void append_examples(std::string& help, std::string_view examples) {
  help += "\nExamples:\n";
  for (const std::string& line : lines_of(examples)) help += "  " + line + '\n';
}

}  // namespace

std::string program_help(const Registry& registry) {
  std::string help =
      "Usage: profconv [VERB] [OPTION...] [INPUT...] [then VERB [OPTION...]]...\n\n"
      "Converts, filters and shows profiles. Without a writer, the name after -o picks one; a terminal gets\n"
      "the hotspots, and a pipe gets a stream for the next verb. `profconv VERB --help` tells more.\n";
  for (const auto& [kind, title] :
       {std::pair(Verb::Kind::kStage, "Stages"), std::pair(Verb::Kind::kWriter, "Writers"),
        std::pair(Verb::Kind::kView, "Views")}) {
    help += fmt::format("\n{}:\n", title);
    for (const Verb* verb : registry.verbs) {
      if (verb->kind == kind && verb != &kBatch) append_term(help, verb->name, verb->summary);
    }
  }
  append_term(help += "\nMany files:\n", kBatch.name, kBatch.summary);
  help += "\nInput formats, also through gzip, zstd, xz and bzip2:\n";
  for (const Format* format : registry.formats) append_term(help, format->name, format->summary);
  append_common_options(help);
  append_examples(help,
                  "profconv perf.data | filter --dsos libmpi.so | to-callgrind > callgrind.out\n"
                  "profconv filter --dsos libmpi.so perf.data then to-callgrind -o callgrind.out\n"
                  "profconv perf.data -o cpu.pb.gz");
  return help;
}

std::string verb_help(const Verb& verb, const Registry& registry) {
  std::string help =
      fmt::format("Usage: profconv {} [OPTION...] {}\n\n{}\n", verb.name, verb.operands, verb.summary);
  for (const std::string& paragraph : lines_of(verb.description)) {
    // Indented lines are a table, laid out already.
    if (paragraph.starts_with(' ')) {
      help += paragraph + '\n';
    } else {
      append_wrapped(help += '\n', "", 0, paragraph);
    }
  }
  Options options;
  const auto commands = declare_verb(verb, registry, options);
  std::set<std::string> listed;
  append_options(help, "Options", options, listed);
  append_common_options(help, std::move(listed));
  append_examples(help, verb.examples);
  return help;
}

}  // namespace profconv

// The command line. This is the only file that sees CLI11.
#include <CLI/CLI.hpp>
#include <sstream>

#include "base/input_error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "model/launch_shape.h"
#include "os/desktop.h"
#include "os/process.h"
#include "report/formats.h"
#include "worker/worker_main.h"

namespace vramwalk {
namespace {

// An option whose text one of our own parsers reads. Its errors gain the option's name.
template <class Target, class Parse>
void add_parsed(CLI::App& command, const std::string& name, const char* value_name, Target& target, const Parse& parse,
                const char* help) {
  const auto store = [&target, parse, name](const std::string& text) {
    try {
      target = parse(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
  };
  command.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

std::string as_given(const std::string& text) { return text; }

std::string parse_note(const std::string& text) {
  constexpr u64 kMaxNoteBytes = 4 * kKiB;
  if (text.size() > kMaxNoteBytes) throw InputError("the text is above the limit of " + format_bytes(kMaxNoteBytes));
  return text;
}

u64 parse_samples(const std::string& text) {
  const u64 count = parse_integer(text);
  if (count > kMaxKeptSamples) throw InputError(fmt::format("'{}' is above the limit of {}", text, kMaxKeptSamples));
  return count;
}

ImageChoice parse_image(const std::string& text) {
  if (const auto choice = enum_named<ImageChoice>(text)) return *choice;
  throw InputError(fmt::format("unknown image '{}'; {}", text, suggestion(text, {"auto", "machine-code", "ptx"})));
}

// The formats that have this command's report.
template <class Document>
void add_format(CLI::App& command, std::string& format, Renderer<Document> Format::* renderer) {
  std::vector<std::string> names;
  for (const Format& each : formats()) {
    if ((each.*renderer).exists()) names.emplace_back(each.name);
  }
  const auto parse = [names](const std::string& text) {
    if (!includes(names, text)) throw InputError(fmt::format("unknown format '{}'; {}", text, suggestion(text, names)));
    return text;
  };
  add_parsed(command, "--format", "FORMAT", format, parse, (joined(names) + " (default: text)").c_str());
}

void add_suite_options(CLI::App& run, RunArguments& arguments) {
  run.add_flag("--second-opinion", arguments.second_opinion,
               "Repeat a failed test through Vulkan, to tell a bad card from a bad driver");
  run.add_option("--test", arguments.options.only_tests, "Run only this test of the suite; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  const auto store = [&settings = arguments.options.settings](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      if (equals == std::string::npos)
        throw InputError(fmt::format("--set: '{}' is not KEY=VALUE; write it like at=2GiB", text));
      settings[text.substr(0, equals)] = text.substr(equals + 1);
    }
  };
  run.add_option_function<std::vector<std::string>>(
         "--set", store, "Change a setting in every test that has it, such as wait=5m; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_run_options(CLI::App& run, RunArguments& arguments) {
  RunOptions& options = arguments.options;
  run.add_option("--device", arguments.devices,
                 "cuda:0, hip:1, vulkan:0, host, a PCI address or a UUID; repeatable (default: every GPU)")
      ->type_name("DEVICE")
      ->allow_extra_args(false);
  run.add_option(
         "--env", arguments.environments,
         "Run once for each value of an environment variable ('unset' removes it); if repeated, run every combination")
      ->type_name("NAME=A,B")
      ->allow_extra_args(false);
  add_parsed(run, "--size", "SIZE", options.size, parse_size,
             "Test only this much memory, such as 3.5GiB, or 90% of what is free");
  add_parsed(run, "--range", "BEGIN-END", options.range, parse_range, "Test only these offsets, such as 3GiB-3.5GiB");
  add_parsed(run, "--duration", "TIME", options.duration, parse_seconds,
             "Keep testing with fresh data for this long, such as 10m");
  add_parsed(run, "--seed", "NUMBER", options.seed, parse_integer,
             "Seed of the test data; give an earlier run's seed to repeat it (default: random)");
  add_parsed(run, "--hang-timeout", "TIME", options.hang_timeout, parse_seconds,
             "A launch that takes longer is a hang (default: 30s)");
  add_parsed(run, "--setup-timeout", "TIME", options.setup_timeout, parse_seconds,
             "Give up if the driver does not respond for this long outside a kernel launch (default: 2m)");
  const auto parse_coverage = [&options](const std::string& text) {
    options.min_coverage_given = true;
    return parse_share(text);
  };
  add_parsed(run, "--min-coverage", "SHARE", options.min_coverage, parse_coverage,
             "Report incomplete if less than this share of a card is tested (default: 50%, unless --size or --range is "
             "given)");
  add_parsed(run, "--max-temp", "CELSIUS", options.max_celsius, parse_celsius,
             "Stop loading a card whose core is this hot, such as 85C");
  add_parsed(run, "--image", "KIND", options.image, parse_image,
             "NVIDIA kernels: auto, machine-code or ptx (default: auto)");
  add_parsed(run, "--shape", "SHAPE", options.shape, parse_shape,
             ("How kernels are launched: " + joined(shape_choices()) +
              " (auto uses the fastest; the default depends on the suite)")
                 .c_str());
  run.add_flag("--fail-fast", options.fail_fast, "Stop every device at the first failure");
  add_parsed(run, "--samples", "COUNT", options.kept_samples, parse_samples,
             fmt::format("Keep up to this many wrong words of each card, for `report --format csv` (at most {})",
                         kMaxKeptSamples)
                 .c_str());
  add_parsed(run, "--note", "TEXT", arguments.note, parse_note, "Put this text in the report, such as an order number");
  add_parsed(run, "--out", "DIR", arguments.out, as_given,
             "The run's folder (default: a new one, which the report names)");
}

void check_together(const RunOptions& options) {
  if (options.size && options.range && options.size->bytes != 0 && options.range->end > options.size->bytes) {
    throw InputError(fmt::format("--range ends at {}, beyond the {} of --size", format_bytes(options.range->end),
                                 format_bytes(options.size->bytes)));
  }
}

// The last defence against a file that no other limit has refused. Workers would inherit it, so it is only for commands
// that start none.
void limit_reader_memory(bool json) {
  constexpr u64 kMaxReaderBytes = kGiB;
  const std::string message =
      fmt::format("reading this takes more memory than the limit of {}", format_bytes(kMaxReaderBytes));
  os::limit_memory(kMaxReaderBytes);
  os::on_exhausted_memory([line = "vramwalk: " + message + "\n", output = json ? error_json(message) : ""] {
    os::print(os::Stream::errors, line);
    os::print(os::Stream::output, output);
    os::exit_at_once(kExitBadInput);
  });
}

int dispatch(std::vector<std::string> words, bool& json) {
  CLI::App app("Tests GPU memory, and reports which address ranges return wrong data, cause faults or are slow.",
               "vramwalk");
  app.footer("Exit codes: 0 pass, 1 fail, 2 bad input, 3 incomplete, 4 degraded.\nExample: vramwalk run");
  app.set_version_flag("--version", version_text());
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);  // a path may start with a slash there too
  constexpr const char* kJsonHelp = "Print one JSON document on standard output";
  app.add_flag("--json", kJsonHelp);
  std::vector<std::string> names;
  const auto add_command = [&](const char* name, const char* help, const std::string& example) {
    names.emplace_back(name);
    CLI::App* const command = app.add_subcommand(name, help)->footer("Example: vramwalk " + example);
    command->add_flag("--json", kJsonHelp);
    return command;
  };

  const CLI::App* const list =
      add_command("list", "Show each GPU and its health, or why none was found", "list --json");

  RunArguments arguments;
  CLI::App* const run = add_command("run", "Test memory", "run quick --device cuda:0 --duration 10m");
  run->add_option("SUITE", arguments.suite, "A built-in suite or a TOML file (default: quick)")->type_name("");
  CLI::App* const watch =
      add_command("watch", "Test memory at full speed until Ctrl-C, and show rate, clocks and errors live",
                  "watch --device cuda:0");
  add_parsed(*watch, "--every", "TIME", arguments.row_seconds, parse_seconds, "Show a row this often (default: 2s)");
  for (CLI::App* const command : {run, watch}) {
    add_suite_options(*command, arguments);
    add_run_options(*command, arguments);
  }

  std::string log;
  CLI::App* const explain =
      add_command("explain", "Name the likely causes of the errors in a log; touches no GPU", "explain train.log");
  CLI::App* const repro = add_command(
      "repro", "Explain the errors in a log, then test the card to find out which cause it is", "repro train.log");
  for (CLI::App* const command : {explain, repro})
    command->add_option("LOG", log, "A file, or - for standard input")->required()->type_name("");
  add_run_options(*repro, arguments);

  std::optional<std::string> suite;
  CLI::App* const suites =
      add_command("suites", "Show the built-in suites, or one suite's TOML", "suites quick > mine.toml");
  add_parsed(*suites, "SUITE", "", suite, as_given, "A built-in suite, or a file to check");

  std::string folder;
  std::string format = "text";
  bool redacts = false;
  CLI::App* const report = add_command("report", "Report a stored run, finished or not",
                                       "report my-run --format html --redact > report.html");
  report->add_option("RUN", folder, "The run's folder")->required()->type_name("");
  add_format(*report, format, &Format::result);
  report->add_flag("--redact", redacts, "Leave out host names, serials and UUIDs, for posting in public");
  add_parsed(*report, "--note", "TEXT", arguments.note, parse_note,
             "Add this text to the report, such as an order number");

  CompareArguments pair;
  CLI::App* const compare = add_command("compare", "Find a regression between two runs or two benchmark files",
                                        "compare before after --threshold 3%");
  compare->add_option("BASE", pair.base, "The earlier one")->required()->type_name("");
  compare->add_option("NEW", pair.next, "The later one")->required()->type_name("");
  add_parsed(*compare, "--threshold", "SHARE", pair.threshold, parse_share,
             "Fail if a bandwidth fell by more than this and by more than the noise (default: 5%)");
  compare->add_flag("--force", pair.force, "Compare even if the card models, suites or tests differ");
  add_format(*compare, format, &Format::comparison);

  std::vector<std::string> runs;
  Expectation expected;
  CLI::App* const fleet =
      add_command("fleet", "Summarise the runs of many machines, and list the cards to take out of service",
                  "fleet burn-in-4711 --expect-gpus 512 --expect-nodes 64");
  fleet->add_option("RUN", runs, "The folders of runs, or folders to search for runs")->required()->type_name("");
  add_parsed(*fleet, "--expect-gpus", "COUNT", expected.gpus, parse_integer,
             "Fail if there are fewer GPUs in total; if any one node has this many, it is the number for each node");
  add_parsed(*fleet, "--expect-gpus-per-node", "COUNT", expected.gpus_per_node, parse_integer,
             "Fail if any node has fewer GPUs than this");
  add_parsed(*fleet, "--expect-nodes", "COUNT", expected.nodes, parse_integer,
             "Fail if there are results from fewer nodes than this");
  add_format(*fleet, format, &Format::fleet);

  if (!words.empty() && !words.front().starts_with('-') && !includes(names, words.front()))
    throw InputError(fmt::format("unknown command '{}'; {}", words.front(), suggestion(words.front(), names)));
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    show(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  check_together(arguments.options);
  if (json && format != "text" && format != "json")
    throw InputError("--json and --format ask for different things; give one of them");
  if (json) format = "json";
  json = format == "json";

  if (list->parsed()) return list_command(json);
  if (run->parsed()) return run_command(arguments, json);
  if (watch->parsed()) return watch_command(arguments, json);
  if (repro->parsed()) return repro_command(log, arguments, json);
  limit_reader_memory(json);
  if (explain->parsed()) return explain_command(log, json);
  if (fleet->parsed()) return fleet_command(runs, expected, format_named(format));
  if (compare->parsed()) return compare_command(pair, format_named(format));
  if (suites->parsed()) return suites_command(suite, json);
  if (report->parsed()) return report_command(folder, format_named(format), redacts, arguments.note);
  throw InputError(
      fmt::format("name a command: {}; `vramwalk run` tests every GPU, and --help tells more", joined(names)));
}

int refuse(const std::string& message, bool json, int exit_code) {
  complain(message);
  if (json) show(error_json(message));
  return exit_code;
}

int run_and_report_errors(const std::vector<std::string>& words, bool by_mouse) {
  // Read ahead of the parser, so that its errors are JSON too.
  bool json = includes(words, "--json");
  try {
    const int status = by_mouse ? mouse_command(words) : dispatch(words, json);
    return status == 0 && os::has_lost_output() ? exit_code_of(Verdict::incomplete) : status;
  } catch (const InputError& error) {
    return refuse(error.what(), json, kExitBadInput);
  } catch (const std::exception& error) {
    return refuse(fmt::format("internal error: {}", error.what()), json, exit_code_of(Verdict::incomplete));
  }
}

int run_program(const std::vector<std::string>& words) {
  if (words.size() == 1 && words.front() == kWorkerArgument) worker_main();
  const bool by_mouse = is_started_by_mouse(words);
  const int status = run_and_report_errors(words, by_mouse);
  if (by_mouse) {
    show("\nPress a key to close this window.\n");
    os::await_key();
  }
  return status;
}

}  // namespace
}  // namespace vramwalk

// NOLINTNEXTLINE(bugprone-exception-escape): only a worker without a supervisor can throw
int main(int count, char** arguments) { return vramwalk::run_program(vramwalk::os::start_program(count, arguments)); }

// This is the only file that sees CLI11.
#include "cli/options.h"

#include <CLI/CLI.hpp>
#include <sstream>

#include "base/input_error.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/common.h"
#include "model/launch_shape.h"
#include "report/formats.h"

namespace vramwalk {
namespace {

// An option whose text one of our own parsers reads. Its errors gain the option's name.
template <class Target, class Parse>
void add_parsed(CLI::App& command, const std::string& name, const std::string& value_name, Target& target,
                const Parse& parse, const std::string& help) {
  const auto store = [&target, parse, name](const std::string& text) {
    try {
      target = parse(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
  };
  command.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

// An option that takes one value each time that it is given.
void add_repeatable(CLI::App& command, const char* name, const char* value_name, std::vector<std::string>& values,
                    const char* help) {
  command.add_option(name, values, help)->type_name(value_name)->allow_extra_args(false);
}

template <class Target>
void add_positional(CLI::App& command, const char* name, Target& target, const char* help) {
  command.add_option(name, target, help)->required()->type_name("");
}

// An option that takes one of a few names. Its help shows them between bars, where the shell's completion finds them.
template <class Target>
void add_choice(CLI::App& command, const std::string& name, const std::vector<std::string>& choices, Target& target,
                const char* help) {
  const auto parse = [choices](const std::string& text) {
    if (!includes(choices, text))
      throw InputError(fmt::format("unknown value '{}'; {}", text, suggestion(text, choices)));
    if constexpr (NamedEnum<Target>) {
      return enum_named<Target>(text).value_or(Target{});
    } else {
      return text;
    }
  };
  add_parsed(command, name, joined(choices, "|"), target, parse, help);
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

std::vector<Verdict> parse_fail_on(const std::string& text) {
  return transformed(split(text, ','), [](std::string_view name) {
    if (const auto verdict = enum_named<Verdict>(name); verdict && verdict != Verdict::pass) return *verdict;
    throw InputError(
        fmt::format("'{}' cannot count as a failure; {}", name, suggestion(name, {"degraded", "incomplete", "fail"})));
  });
}

double parse_since(const std::string& text) { return text == "0" || text == "0s" ? 0 : parse_seconds(text); }

std::string parse_file_name(const std::string& text) {
  if (text.empty()) throw InputError("the file's name is empty");
  return text;
}

// The loader would search for a name without a folder.
std::string find_library(const std::string& text) {
  if (std::error_code error; !std::filesystem::is_regular_file(Path(text), error))
    throw InputError(fmt::format("'{}' is not a file", text));
  return std::filesystem::absolute(Path(text)).string();
}

// The formats that have this kind of report.
template <class Reported>
std::vector<std::string> formats_with(Renderer<Reported> Format::* renderer) {
  std::vector<std::string> names;
  for (const Format& each : formats()) {
    if ((each.*renderer).exists()) names.emplace_back(each.name);
  }
  return names;
}

void add_format(CLI::App& command, std::string& format, const std::vector<std::string>& names) {
  add_choice(command, "--format", names, format, "The form of the report (default: text)");
}

void add_verbose(CLI::App& command, bool& is_verbose) {
  command.add_flag("-v,--verbose", is_verbose, "Add the details to the text: every test, rate and sensor");
}

void add_output_file(CLI::App& command, std::optional<std::string>& file) {
  add_parsed(command, "--output", "FILE", file, parse_file_name,
             "Write the report to this file, which readers see whole or not at all");
}

void add_expected_gpus(CLI::App& command, RunArguments& arguments) {
  add_parsed(command, "--expect-gpus", "COUNT", arguments.expected_gpus, parse_integer,
             "Fail if this machine has fewer GPUs than this");
}

void add_devices(CLI::App& command, RunArguments& arguments) {
  add_repeatable(command, "--device", "DEVICE", arguments.devices,
                 "cuda:0, hip:1, vulkan:0, host, a PCI address or a UUID; repeatable (default: every GPU)");
}

void add_since(CLI::App& command, RunArguments& arguments) {
  add_parsed(command, "--since", "TIME", arguments.log_limits.since_seconds, parse_since,
             "Count fatal events in the kernel's log only from so long before the run, such as 10m or 0 (default: "
             "since the driver was loaded)");
}

void add_check_options(CLI::App& command, CheckArguments& check, RunArguments& arguments) {
  add_devices(command, arguments);
  // A hook's own settings follow those for all hooks.
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_flag("--passive", check.is_passive,
                   "Only read what the cards report; launches nothing, and takes no memory");
  add_expected_gpus(command, arguments);
  add_since(command, arguments);
  add_parsed(command, "--acknowledged", "FILE", check.acknowledged_file, parse_file_name,
             "Fail a card only once for the same lines of the kernel's log, and keep the record of that in this file");
  add_parsed(command, "--timeout", "TIME", check.timeout, parse_seconds,
             "End within this time, even if a driver hangs (default: 30s)");
  add_parsed(command, "--hang-timeout", "TIME", check.hang_timeout, parse_seconds,
             "A launch that takes longer is a hang (default: 10s)");
  add_parsed(command, "--setup-timeout", "TIME", check.setup_timeout, parse_seconds,
             "Give up on a driver that does not respond for this long (default: half of --timeout)");
  add_choice(command, "--exit-codes", {"default", "slurm", "nagios", "npd"}, check.exit_codes,
             "Exit as slurm, nagios or npd (node-problem-detector) expects");
  add_parsed(
      command, "--fail-on", "degraded|incomplete|fail", check.fail_on, parse_fail_on,
      "Exit as for a failure on these too, given with commas; with fail, not for a card that is only unfit for a job");
  add_output_file(command, check.output_file);
  add_parsed(command, "--out", "DIR", arguments.out, as_given, "Keep the run in this folder, even if it passes");
}

void add_fleet_options(CLI::App& fleet, FleetArguments& arguments) {
  Expectation& expected = arguments.expected;
  add_positional(fleet, "RUN", arguments.runs, "The folders of runs, or folders to search for runs");
  add_parsed(fleet, "--expect-gpus", "COUNT", expected.gpus, parse_integer,
             "Fail if all nodes together have fewer GPUs than this");
  add_parsed(fleet, "--expect-gpus-per-node", "COUNT", expected.gpus_per_node, parse_integer,
             "Fail if any node has fewer GPUs than this");
  add_parsed(fleet, "--expect-nodes", "COUNT", expected.nodes, parse_integer,
             "Fail if there are results from fewer nodes than this");
  add_parsed(fleet, "--expect-hosts", "FILE", arguments.hosts_file, parse_file_name,
             "Fail if a node that this file names has no result");
  fleet.add_flag("--strict", expected.is_strict, "Count a card that is unlike the others of its model as degraded");
}

void add_history_options(CLI::App& history, HistoryArguments& arguments) {
  history
      .add_option("PATH", arguments.paths,
                  "Runs, benchmark files or folders of them (default: this machine's own records)")
      ->type_name("");
  add_parsed(history, "--threshold", "SHARE", arguments.threshold, parse_share,
             "Fail if a bandwidth fell by more than this and by more than the noise (default: 5%)");
  add_parsed(history, "--since", "TIME", arguments.since_seconds, parse_seconds,
             "Leave out the runs that are older than this, such as 30d");
  add_verbose(history, arguments.is_verbose);
}

void add_suite_options(CLI::App& run, RunArguments& arguments) {
  add_expected_gpus(run, arguments);
  run.add_flag("--second-opinion", arguments.second_opinion,
               "Repeat a failed test through another API, to tell a bad card from a bad driver");
  run.add_flag("--keep-api", arguments.options.keeps_api,
               "Test memory through CUDA or HIP, even where Vulkan would reach a higher clock or more of it");
  add_repeatable(run, "--test", "NAME", arguments.options.only_tests, "Run only this test of the suite; repeatable");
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
  add_verbose(run, arguments.is_verbose);
  add_devices(run, arguments);
  add_since(run, arguments);
  add_repeatable(
      run, "--env", "NAME=A,B", arguments.environments,
      "Run once for each value of an environment variable ('unset' removes it); if repeated, run every combination");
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
  add_choice(run, "--image", {"auto", "machine-code", "ptx"}, options.image,
             "The form of the NVIDIA kernels (default: auto, which is machine code if it loads)");
  add_parsed(run, "--hip-library", "FILE", options.hip_library, find_library,
             "Load this HIP runtime, such as a framework's own libamdhip64.so, in place of the system's");
  add_parsed(run, "--shape", joined(shape_choices(), "|"), options.shape, parse_shape,
             "How kernels are launched; auto uses the fastest (the default depends on the suite)");
  run.add_flag("--fail-fast", options.fail_fast, "Stop every device at the first failure");
  add_parsed(run, "--samples", "COUNT", options.kept_samples, parse_samples,
             fmt::format("Keep up to this many wrong words of each card, for `report --format csv` (at most {})",
                         kMaxKeptSamples));
  add_parsed(run, "--note", "TEXT", arguments.note, parse_note, "Put this text in the report, such as an order number");
  add_parsed(run, "--out", "DIR", arguments.out, as_given,
             "The run's folder (default: a new one, which the report names)");
}

// The other options still work, and are left out of the help.
void show_only(CLI::App& command, const std::vector<std::string>& names) {
  for (CLI::Option* const option : command.get_options()) {
    if (!includes(names, option->get_name())) option->group("");
  }
}

void check_together(const RunOptions& options) {
  if (options.size && options.range && options.size->bytes != 0 && options.range->end > options.size->bytes) {
    throw InputError(fmt::format("--range ends at {}, beyond the {} of --size", format_bytes(options.range->end),
                                 format_bytes(options.size->bytes)));
  }
}

}  // namespace

std::optional<Invocation> parse_command_line(std::vector<std::string> words, ErrorStyle& style) {
  Invocation given;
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

  add_command("list", "Show each GPU and its health, or why none was found", "list --json");

  CLI::App* const run =
      add_command("run", "Run a suite of tests on every GPU at once", "run quick --device cuda:0 --duration 10m");
  run->add_option("SUITE", given.run.suite, "A built-in suite or a TOML file (default: quick)")->type_name("");
  CLI::App* const watch =
      add_command("watch", "Test memory at full speed until Ctrl-C, and show rate, clocks and errors live",
                  "watch --device cuda:0");
  add_parsed(*watch, "--every", "TIME", given.run.row_seconds, parse_seconds, "Show a row this often (default: 2s)");
  for (CLI::App* const command : {run, watch}) {
    add_suite_options(*command, given.run);
    add_run_options(*command, given.run);
  }
  show_only(*watch,
            {"--help", "--json", "--verbose", "--every", "--device", "--duration", "--max-temp", "--note", "--out"});
  watch->footer("It also takes the other options of `vramwalk run`.\n" + watch->get_footer());

  std::string& format = given.format;
  given.check.exit_codes = style.codes;
  CLI::App* const check = add_command("check", "Check a node's health in seconds, and answer in one line",
                                      "check --expect-gpus 8 --exit-codes slurm");
  add_check_options(*check, given.check, given.run);
  add_format(*check, format, {"text", "json", "nagios", "prometheus"});

  CLI::App* const explain =
      add_command("explain", "Name the likely causes of the errors in a log; touches no GPU", "explain train.log");
  CLI::App* const repro = add_command(
      "repro", "Explain the errors in a log, then test the card to find out which cause it is", "repro train.log");
  for (CLI::App* const command : {explain, repro})
    add_positional(*command, "LOG", given.log, "A file, or - for standard input");
  add_repeatable(*repro, "--framework", "PATH", given.targets.paths,
                 "The folder of the framework that crashed, as for `targets`; repeatable");
  add_run_options(*repro, given.run);

  CLI::App* const targets =
      add_command("targets", "Say whether an installed framework was built for your GPU, and what to do if not",
                  "targets .venv --target gfx1031");
  add_positional(*targets, "PATH", given.targets.paths,
                 "A Python environment, the folder of Ollama or llama.cpp, or a library");
  add_repeatable(*targets, "--target", "TARGET", given.targets.targets,
                 "Ask about this GPU, such as sm_86 or gfx1031; repeatable (default: the cards here)");

  CLI::App* const suites =
      add_command("suites", "Show the built-in suites, or one suite's TOML", "suites quick > mine.toml");
  add_parsed(*suites, "SUITE", "", given.suite, as_given, "A built-in suite, or a file to check");

  CLI::App* const report = add_command("report", "Report a stored run, finished or not",
                                       "report my-run --format html --redact > report.html");
  add_parsed(*report, "RUN", "", given.report.run, as_given,
             "The run's folder, its result in a file of any name, or a benchmark file (default: the latest run)");
  add_verbose(*report, given.report.is_verbose);
  add_format(*report, format, formats_with(&Format::result));
  add_output_file(*report, given.report.output_file);
  report->add_flag("--redact", given.report.redacts, "Leave out host names, serials and UUIDs, for posting in public");
  add_parsed(*report, "--note", "TEXT", given.report.note, parse_note,
             "Add this text to the report, such as an order number");

  CLI::App* const compare = add_command("compare", "Find a regression between two runs, fleets or benchmark files",
                                        "compare before after --threshold 3%");
  add_positional(*compare, "BASE", given.compare.base, "The earlier one");
  add_positional(*compare, "NEW", given.compare.next, "The later one");
  add_parsed(*compare, "--threshold", "SHARE", given.compare.options.threshold, parse_share,
             "Fail if a bandwidth fell by more than this and by more than the noise (default: 5%)");
  compare->add_flag("--force", given.compare.options.force, "Compare even if the card models, suites or tests differ");
  compare->add_flag("--regressions-only", given.compare.options.regressions_only,
                    "Do not fail for a card that failed in both runs");
  add_verbose(*compare, given.compare.is_verbose);
  add_format(*compare, format, formats_with(&Format::comparison));

  CLI::App* const history =
      add_command("history", "Show each card over many runs, and fail if one has become worse", "history --since 30d");
  add_history_options(*history, given.history);
  add_format(*history, format, formats_with(&Format::history));

  CLI::App* const fleet =
      add_command("fleet", "Summarise the runs of many machines, and list the cards to take out of service",
                  "fleet burn-in-4711 --expect-gpus 512 --expect-nodes 64");
  add_fleet_options(*fleet, given.fleet);
  add_verbose(*fleet, given.fleet.is_verbose);
  add_format(*fleet, format, formats_with(&Format::fleet));

  if (!words.empty() && !words.front().starts_with('-') && !includes(names, words.front()))
    throw InputError(fmt::format("unknown command '{}'; {}", words.front(), suggestion(words.front(), names)));
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    show(text.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  check_together(given.run.options);
  if (style.json && format != "text" && format != "json")
    throw InputError("--json and --format ask for different things; give one of them");
  if (style.json) format = "json";
  style.json = format == "json";

  if (app.get_subcommands().empty())
    throw InputError(
        fmt::format("name a command: {}; `vramwalk run` tests every GPU, and --help tells more", joined(names)));
  given.command = app.get_subcommands().front()->get_name();
  return given;
}

}  // namespace vramwalk

// Writes the JSON documents beside a run's result.
#include "report/document_fields.h"
#include "report/formats.h"

namespace vramwalk {
namespace {

using result_fields::Fields;

template <class List>
std::string document_of(const List& list) {
  return json_text(Fields::write_object([&](Fields& io) {
    io.derived("format", result_fields::kDocumentFormat);
    list(io);
  }));
}

// The same, with a long list as its last field. That is written an element at a time, since a whole tree of JSON is
// many times the size of its text.
template <class Elements, class List>
std::string document_of(const List& list, const std::string& key, const Elements& elements) {
  std::string text = document_of([&](Fields& io) {
    list(io);
    io.derived(key, Elements());
  });
  if (elements.empty()) return text;
  text.erase(text.rfind(']'));
  for (auto element : elements) {
    text += replaced("\n" + json_text(Fields::write(element)), "\n", "\n    ");
    text.replace(text.rfind('\n'), std::string::npos, ",");
  }
  text.pop_back();
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace

std::string explanation_json(const Explanation& explanation) {
  Explanation copy = explanation;
  return json_text(Fields::write(copy));
}

std::string inventory_json(const Inventory& inventory) {
  std::vector<result_fields::ListedDevice> devices;
  for (const DeviceInfo& gpu : inventory.gpus) devices.push_back({gpu, &inventory, true});
  for (const DeviceInfo& device : inventory.named_only) devices.push_back({device, &inventory, false});
  return document_of([&](Fields& io) {
    io("devices", devices);
    io.derived("host", inventory.host);
    io.derived("notes", inventory.all_notes());
    io.derived("missing_backends", inventory.missing_backends);
  });
}

std::string targets_json(const Framework& framework, const std::vector<CardSupport>& cards,
                         const std::vector<std::string>& problems) {
  return document_of([&](Fields& io) {
    io.derived("files", framework.files);
    io.derived("cards", cards);
    io.derived("hip_library", text_or_null(framework.hip_library));
    io.derived("notes", framework.notes);
    io.derived("problems", problems);
  });
}

std::string comparison_json(const Comparison& comparison) {
  return document_of(
      [&](Fields& io) {
        io.derived("verdict", comparison.verdict);
        io.derived("summary", comparison.summary);
        io.derived("base", comparison.base);
        io.derived("new", comparison.next);
        io.derived("threshold", comparison.threshold);
        io.derived("notes", comparison.notes);
        io.derived("nodes", comparison.nodes);
      },
      "devices", comparison.trials);
}

std::string fleet_json(const Fleet& fleet) {
  return document_of(
      [&](Fields& io) {
        io.derived("verdict", fleet.verdict);
        io.derived("summary", fleet.summary);
        io.object("counts", true, [&](Fields& counts) {
          for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::incomplete, Verdict::degraded})
            counts.derived(name_of(verdict), fleet.count(verdict));
        });
        io.derived("nodes", fleet.nodes);
        io.derived("missing", describe_missing(fleet));
        io.derived("missing_hosts", fleet.missing_hosts);
        io.derived("damaged", fleet.damaged);
        io.derived("notes", fleet.notes);
      },
      "cards", fleet.cards);
}

std::string history_json(const History& history) {
  return document_of(
      [&](Fields& io) {
        io.derived("verdict", history.verdict);
        io.derived("summary", history.summary);
        io.derived("threshold", history.threshold);
        io.derived("problems", history.problems);
        io.derived("notes", history.notes);
      },
      "cards", history.cards);
}

std::string suites_json(const std::vector<SuiteSource>& suites) {
  return document_of([&](Fields& io) { io.derived("suites", suites); });
}

std::string error_json(const std::string& message) {
  return document_of([&](Fields& io) { io.derived("error", message); });
}

}  // namespace vramwalk

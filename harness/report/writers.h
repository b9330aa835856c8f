// The two ways to lay out a document.
#pragma once

#include "report/document.h"
#include "report/palette.h"

namespace vramwalk {

// How text is to be written.
struct TextOptions {
  Palette palette{false};
  bool is_verbose = false;
};

std::string write_text(const Document& document, const TextOptions& options);

// One file, which has no script and needs no other.
std::string write_html(const Document& document);

}  // namespace vramwalk

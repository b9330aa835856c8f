// The pieces of a page. All take plain text, and escape it, unless a name says that it is markup.
#pragma once

#include "model/result.h"
#include "report/explained_table.h"

namespace vramwalk::html {

using Rows = std::vector<std::vector<std::string>>;

std::string element(std::string_view tag, std::string_view text, std::string_view style_class = "");
std::string badge(Verdict verdict);
std::string bullets(const std::vector<std::string>& items);
std::string box(Verdict verdict, const std::string& markup);

// The first row is the head.
std::string table_of_markup(const Rows& rows);
std::string table_of_text(Rows rows);
std::string explained_table(const ExplainedTable& table);

// It leads with the verdict, and needs no other file.
std::string page(Verdict verdict, const std::string& summary, const std::string& subtitle,
                 const std::string& body_markup);

// A style sheet that is built into the program.
struct StyleFile {
  std::string_view name;
  std::string_view text;
};

const std::vector<StyleFile>& built_in_styles();

}  // namespace vramwalk::html

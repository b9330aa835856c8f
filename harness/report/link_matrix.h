// The rates of all the links of a run, as one table.
#pragma once

#include "model/result.h"

namespace vramwalk {

// One cell of that table, and the verdict that colours it.
struct LinkCell {
  std::string text;
  Verdict verdict = Verdict::pass;
  std::string_view legend{};  // for the mark in its text, if it has one
};

inline constexpr const char* kLinkMatrixTitle = "Links, in GB/s from each row to each column";

// That table, ready for the text report or the web page.
struct LinkMatrix {
  std::vector<std::vector<LinkCell>> rows;  // the head first; empty where no link was tested
  std::string legend;                       // for the marks that are used
};

LinkMatrix link_matrix(const Result& result);

}  // namespace vramwalk

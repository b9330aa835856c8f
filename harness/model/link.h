// The rates of a card's links. Each is a measurement whose labels name the other end and the path.
#pragma once

#include "model/finding.h"
#include "model/measurement.h"

namespace vramwalk {

// The ways across a link, from the side of the card that does the work.
namespace transfers {
inline constexpr const char* kUpload = "upload";
inline constexpr const char* kDownload = "download";
inline constexpr const char* kCopy = "copy";
inline constexpr const char* kKernelRead = "kernel-read";
inline constexpr const char* kKernelWrite = "kernel-write";
}  // namespace transfers

inline constexpr const char* kPeerLabel = "peer";
inline constexpr const char* kPathLabel = "path";
inline constexpr const char* kDirect = "direct";
inline constexpr const char* kThroughHost = "through-host";

// The link from a card to one peer, which is the host or another card.
struct Link {
  std::string peer;
  std::string path;
  double gbps = 0;  // the best towards the peer: a copy engine can be slower than its link
};

inline bool is_of_link(const Measurement& each) {
  return each.labels.contains(kPeerLabel) && each.labels.contains(kPathLabel);
}

// Of a link to another card.
inline bool is_of_peer_link(const Measurement& each) {
  return is_of_link(each) && each.labels.at(kPeerLabel) != kHostPeer;
}

std::vector<Link> links_in(const std::vector<Measurement>& measurements);
std::optional<Link> link_to(const std::string& peer, const std::vector<Measurement>& measurements);

// From the host to the card.
std::optional<double> upload_gbps_in(const std::vector<Measurement>& measurements);

// "the link to the host", "the links to cuda:1, cuda:2".
std::string describe_links_to(const std::vector<std::string>& peers);

}  // namespace vramwalk
